package viewer

import "github.com/simt/simt/internal/observe/memcost"

// version is that of the JSON in a page. It changes when a field changes its meaning.
// The script must do without the fields that have been added since its first release.
const version = 1

// A ref is a position in one of a document's lists, from 1. 0 is none.
type ref int

// A document is the trace as the page's script reads it.
type document struct {
	Version int    `json:"version"`
	Title   string `json:"title"`
	Note    string `json:"note"`
	Card    string `json:"card"`
	Model   string `json:"model"`
	Seed    uint64 `json:"seed,string"`
	// Cut says which part of a long run this is. It is empty if the run is whole.
	Cut string `json:"cut"`

	Files    []fileDoc    `json:"files"`
	Sites    []siteDoc    `json:"sites"`
	Groups   []groupDoc   `json:"groups"`
	Threads  []threadDoc  `json:"threads"`
	Buffers  []bufferDoc  `json:"buffers"`
	Cells    []cellDoc    `json:"cells"`
	Events   []eventDoc   `json:"events"`
	Requests []requestDoc `json:"requests"`
	Arrows   []arrowDoc   `json:"arrows"`
	Moments  []momentDoc  `json:"moments"` // the page opens on the first
	Heat     heatDoc      `json:"heat"`
}

type fileDoc struct {
	Name string `json:"name"`
	Text string `json:"text"` // with empty lines in place of the functions that have no site
}

// A siteDoc is one operation at one line.
type siteDoc struct {
	File  ref    `json:"file,omitempty"`
	Line  int    `json:"line,omitempty"`
	Kind  kind   `json:"kind"`
	Op    string `json:"op"`
	Scope string `json:"scope,omitempty"`
	Order string `json:"order,omitempty"`
	// Caller is the call that led to it, in a kernel's helper.
	Caller ref `json:"caller,omitempty"`
}

// A groupDoc is a block, a host thread or a stream.
type groupDoc struct {
	Name   string `json:"name"`
	Viewer string `json:"viewer"`
	Kernel string `json:"kernel,omitempty"`
	Task   int    `json:"task"` // -2 for the host and -1 for a stream, so that they sort first
	Rank   int    `json:"rank"`
	// A block's events are ordered after Launch and before Await. One that was stopped has no Await.
	Launch ref `json:"launch,omitempty"`
	Await  ref `json:"await,omitempty"`

	Heading string `json:"heading,omitempty"` // the name of a block's launch, if the run has several
	Where   string `json:"where,omitempty"`   // the stream and the device, where they matter
	Cluster string `json:"cluster,omitempty"`
}

type threadDoc struct {
	Group ref    `json:"group"`
	Rank  int    `json:"rank"`
	Name  string `json:"name"`
}

type bufferDoc struct {
	Name   string `json:"name"`
	Space  string `json:"space"`
	Owner  ref    `json:"owner,omitempty"`  // a shared array's group
	Device string `json:"device,omitempty"` // if the run has several
}

// A cellDoc is some bytes that a thread accessed as one.
type cellDoc struct {
	Buffer  ref    `json:"buffer"`
	Name    string `json:"name"`
	Address int    `json:"address"` // in the block's shared memory, or else in the buffer
	Size    int    `json:"size"`
	// Values[0] is the first value, and Values[i+1] what the event Writes[i] left.
	Values []string `json:"values"`
	Writes []ref    `json:"writes,omitempty"`
}

type eventDoc struct {
	Site    ref    `json:"site"`
	Thread  ref    `json:"thread,omitempty"`
	Cell    ref    `json:"cell,omitempty"`
	Subject string `json:"subject,omitempty"` // a transfer's buffer, a launch's kernel, or what an order is about
	Where   string `json:"where,omitempty"`   // the subject's stream and device, where they matter
	Loaded  string `json:"loaded,omitempty"`
	Stored  string `json:"stored,omitempty"`
	From    ref    `json:"from,omitempty"`    // the store that it read
	Partly  bool   `json:"partly,omitempty"`  // From has given only some of its bytes
	Missed  ref    `json:"missed,omitempty"`  // the newest store, if it read another
	Stale   bool   `json:"stale,omitempty"`   // the newest value was another
	Garbage bool   `json:"garbage,omitempty"` // it read what nothing had written
	Repeats int    `json:"repeats,omitempty"`
	Until   ref    `json:"until,omitempty"` // the last event before the last of its repeats
	Losers  int    `json:"losers,omitempty"`
	Meet    ref    `json:"meet,omitempty"`
	Request ref    `json:"request,omitempty"`
	Lands   ref    `json:"lands,omitempty"` // a copy's store, if the page has it

	// Of a hang's mark: what its thread does, what would end that, and the marks of some who could.
	Stuck   string `json:"stuck,omitempty"`
	Remedy  string `json:"remedy,omitempty"`
	Helpers []ref  `json:"helpers,omitempty"`
	Unsure  bool   `json:"unsure,omitempty"` // they are merely those who are left
}

type requestDoc struct {
	Lanes      int `json:"lanes,omitempty"`
	Wavefronts int `json:"wavefronts,omitempty"`
	Conflicts  int `json:"conflicts,omitempty"`
	Sectors    int `json:"sectors,omitempty"`
	Excess     int `json:"excess,omitempty"`
}

// An arrowDoc is a synchronization between two events.
type arrowDoc struct {
	From ref `json:"from"`
	To   ref `json:"to"`
}

// A momentDoc is a finding, or something else worth a look.
type momentDoc struct {
	Title    string `json:"title"`
	Level    level  `json:"level"`
	Sentence string `json:"sentence"`
	Fix      string `json:"fix,omitempty"`
	Report   string `json:"report,omitempty"`
	At       ref    `json:"at,omitempty"`
	Events   []ref  `json:"events,omitempty"`
	// Alone hides the other events of their threads, which would crowd them out.
	Alone bool `json:"alone,omitempty"`
	// Missing is what should have ordered the first two of Events.
	Missing string    `json:"missing,omitempty"`
	Panel   string    `json:"panel,omitempty"`
	Waits   []waitDoc `json:"waits,omitempty"`
}

// A waitDoc is the threads of a hang that do the same at one line, or the blocks of a launch that cannot start.
type waitDoc struct {
	First ref `json:"first"` // the mark of one of them
	Count int `json:"count"`
}

type level string

const (
	levelError   level = "error"
	levelWarning level = "warning"
	levelNote    level = "note"
)

// keplerLocks is the size of the lock table that is drawn for a card without one.
const keplerLocks = 1024

type heatDoc struct {
	Words    [memcost.Banks]int `json:"words"`
	Waits    [memcost.Banks]int `json:"waits"`
	HasLocks bool               `json:"hasLocks"`
	Atomics  []int              `json:"atomics"` // by lock
	Retries  []int              `json:"retries"`
}
