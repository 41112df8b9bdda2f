// Package browser_test drives the trace viewer in real browsers. It is a module of its own, so that
// what it needs for that stays out of the module graphs of simt's users.
package browser_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/require"
)

// An object is one of JSON's.
type object = map[string]any

// A session speaks WebDriver BiDi to one headless browser, one command at a time.
type session struct {
	ctx    context.Context
	socket *websocket.Conn
	lastID int
}

// A launcher starts a browser that can resolve no host name. It returns the port of its BiDi server, and what to ask that for.
type launcher func(tb testing.TB) (port string, capabilities object)

var launchers = map[string]launcher{"chromium": launchChromium, "firefox": launchFirefox}

// program returns the first of some that is installed, or skips the test.
func program(tb testing.TB, names ...string) string {
	tb.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	tb.Skipf("it needs %s on PATH", names[0])
	return ""
}

func launchChromium(tb testing.TB) (string, object) {
	args := []string{
		"--headless", "--disable-gpu", "--disable-lcd-text", "--disable-dev-shm-usage", "--disable-smooth-scrolling",
		"--disable-background-networking", "--disable-component-update", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND",
		"--user-data-dir=" + tb.TempDir(),
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	options := object{"binary": program(tb, "chromium"), "args": args}
	return serve(tb, `started successfully on port (\d+)`, program(tb, "chromedriver"), "--port=0"), object{"goog:chromeOptions": options}
}

const firefoxPreferences = `user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("general.smoothScroll", false);
user_pref("dom.ipc.processPrelaunch.enabled", false);
`

func launchFirefox(tb testing.TB) (string, object) {
	firefox, profile := program(tb, "firefox-esr", "firefox"), tb.TempDir()
	require.NoError(tb, os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxPreferences), 0o600))
	return serve(tb, `BiDi listening on ws://127.0.0.1:(\d+)`, firefox, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"), object{}
}

// serve starts a program for the rest of the test, and returns the port that it announces.
func serve(tb testing.TB, announcement, program string, args ...string) string {
	tb.Helper()
	output, input, err := os.Pipe()
	require.NoError(tb, err)
	cmd := exec.Command(program, args...)
	cmd.Stdout, cmd.Stderr = input, input
	require.NoError(tb, cmd.Start())
	require.NoError(tb, input.Close())
	tb.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		// Its helpers hold the pipe too. Until they have ended, they may write to the profile that is about to be removed.
		_ = output.SetReadDeadline(time.Now().Add(10 * time.Second))
		_, _ = io.Copy(io.Discard, output)
		_ = output.Close()
	})
	require.NoError(tb, output.SetReadDeadline(time.Now().Add(2*time.Minute)))
	pattern := regexp.MustCompile(announcement)
	var said string
	for lines := bufio.NewScanner(output); lines.Scan(); said += lines.Text() + "\n" {
		if match := pattern.FindStringSubmatch(lines.Text()); match != nil {
			require.NoError(tb, output.SetReadDeadline(time.Time{}))
			go io.Copy(io.Discard, output) //nolint:errcheck // it only keeps the pipe from filling
			return match[1]
		}
	}
	tb.Fatalf("%s did not start:\n%s", program, said)
	return ""
}

func newSession(tb testing.TB, launch launcher) *session {
	tb.Helper()
	port, capabilities := launch(tb)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(tb.Context()), 9*time.Minute)
	tb.Cleanup(cancel)
	socket, _, err := websocket.Dial(ctx, "ws://127.0.0.1:"+port+"/session", nil)
	require.NoError(tb, err)
	socket.SetReadLimit(-1)
	s := &session{ctx: ctx, socket: socket}
	require.NoError(tb, s.call("session.new", object{"capabilities": object{"alwaysMatch": capabilities}}, nil))
	tb.Cleanup(func() {
		_ = s.call("session.end", object{}, nil) // the socket may close before the answer
		_ = socket.CloseNow()
	})
	return s
}

// call decodes the command's result into result, unless that is nil.
func (s *session) call(method string, params object, result any) error {
	s.lastID++
	if err := wsjson.Write(s.ctx, s.socket, object{"id": s.lastID, "method": method, "params": params}); err != nil {
		return err
	}
	// No event is subscribed to, so the next message is the reply.
	var reply struct {
		Error, Message string
		Result         json.RawMessage
	}
	switch err := wsjson.Read(s.ctx, s.socket, &reply); {
	case err != nil:
		return err
	case reply.Error != "":
		return fmt.Errorf("%s: %s: %s", method, reply.Error, reply.Message)
	case result == nil:
		return nil
	}
	return json.Unmarshal(reply.Result, result)
}
