package gridtest

// writeTrace replays a failure into an HTML page if that was asked for, and says what it did.
func (s *search) writeTrace(*Failure) string { return "" }
