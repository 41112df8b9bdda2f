package check

func (p *pair) handOver() (diagnosis, bool) { return diagnosis{}, false }
