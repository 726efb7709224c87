package memory

import (
	"fmt"
	"hash/maphash"
	"math"
	"reflect"
	"time"
)

// digestSeed is for this process only: a digest is never stored.
var digestSeed = maphash.MakeSeed()

// digestOf hashes the exported fields of row, whatever their types and tags. Times are
// equal if their instants are, and an empty slice or map equals a nil one.
func digestOf[R any](row *R) uint64 {
	var h maphash.Hash
	h.SetSeed(digestSeed)
	hashValue(&h, reflect.ValueOf(row).Elem())
	return h.Sum64()
}

func hashValue(h *maphash.Hash, v reflect.Value) {
	kind := v.Kind()
	switch {
	case kind == reflect.String:
		maphash.WriteComparable(h, v.Len())
		h.WriteString(v.String())
	case kind == reflect.Bool:
		maphash.WriteComparable(h, v.Bool())
	case v.CanInt():
		maphash.WriteComparable(h, v.Int())
	case v.CanUint():
		maphash.WriteComparable(h, v.Uint())
	case v.CanFloat():
		maphash.WriteComparable(h, math.Float64bits(v.Float()))
	case kind == reflect.Pointer, kind == reflect.Interface:
		maphash.WriteComparable(h, v.IsNil())
		if !v.IsNil() {
			hashValue(h, v.Elem())
		}
	case kind == reflect.Slice, kind == reflect.Array:
		maphash.WriteComparable(h, v.Len())
		for i := range v.Len() {
			hashValue(h, v.Index(i))
		}
	case kind == reflect.Map:
		hashMap(h, v)
	case kind == reflect.Struct:
		hashStruct(h, v)
	}
}

// hashMap adds the hashes of the entries, so that their order does not count.
func hashMap(h *maphash.Hash, v reflect.Value) {
	var sum uint64
	for key, value := range v.Seq2() {
		var entry maphash.Hash
		entry.SetSeed(digestSeed)
		hashValue(&entry, key)
		hashValue(&entry, value)
		sum += entry.Sum64()
	}
	maphash.WriteComparable(h, sum)
}

func hashStruct(h *maphash.Hash, v reflect.Value) {
	var exported bool
	for field, value := range v.Fields() {
		if field.IsExported() || field.Anonymous {
			exported = true
			hashValue(h, value)
		}
	}
	if exported || !v.CanInterface() {
		return
	}
	// A value such as a time or a decimal, which shows its content only through methods.
	held := reflect.New(v.Type())
	held.Elem().Set(v)
	switch value := held.Interface().(type) {
	case *time.Time:
		maphash.WriteComparable(h, [2]int64{value.Unix(), int64(value.Nanosecond())})
	case fmt.Stringer:
		h.WriteString(value.String())
	}
}
