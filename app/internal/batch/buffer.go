package batch

// MaxBytes closes a batch of large messages early, to bound memory.
const MaxBytes = 8 << 20

// Buffer gathers items, and hands them on once it has Size of them, or MaxBytes.
type Buffer[T any] struct {
	Size  int
	Write func(items []T) error

	items []T
	bytes int
}

// Add takes an item of so many bytes.
func (b *Buffer[T]) Add(item T, bytes int) error {
	b.items = append(b.items, item)
	b.bytes += bytes
	if len(b.items) < b.Size && b.bytes < MaxBytes {
		return nil
	}
	return b.Flush()
}

// Flush hands on what the buffer holds, if anything.
func (b *Buffer[T]) Flush() error {
	if len(b.items) == 0 {
		return nil
	}
	items := b.items
	b.items = nil
	b.bytes = 0
	return b.Write(items)
}
