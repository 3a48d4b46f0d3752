package files

// Writer changes the files below a folder, such as a source tree on disk.
type Writer interface {
	Write(file string, data []byte) error
	Remove(file string) error
}
