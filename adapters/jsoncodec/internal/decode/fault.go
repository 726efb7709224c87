package decode

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// fault is a defect that has yet to be worded. Its subject and its format stay apart from
// the values that it quotes, since defects are grouped by those two.
type fault struct {
	code    event.Code
	subject string
	format  string
	args    []any
}

func (f *fault) defect() *event.Defect {
	args := append([]any{f.subject}, f.args...)
	return event.Defectf(f.code, "%s "+f.format, args...)
}

// Defect returns the first fault found so far, or nil.
func (o *Object) Defect() *event.Defect {
	if o.fault == nil {
		return nil
	}
	return o.fault.defect()
}

// Failed reports whether a fault has been found.
func (o *Object) Failed() bool { return o.fault != nil }

// Failf notes a fault of a field. The reason begins with its name, and where it was looked for.
func (o *Object) Failf(code event.Code, name, format string, args ...any) {
	if o.Failed() {
		return
	}
	if p := o.reader.PathOf(name); p != nil {
		name += " (" + p.String() + ")"
	}
	o.fail(code, name, format, args...)
}

func (o *Object) fail(code event.Code, subject, format string, args ...any) {
	if !o.Failed() {
		o.fault = &fault{code: code, subject: subject, format: format, args: args}
	}
}

// FailMissing notes that a required field is absent or null.
func (o *Object) FailMissing(name string) {
	o.missing++
	if o.notes != nil {
		o.notes.required = append(o.notes.required, name)
	}
	o.Failf(event.CodeMissingField, name, "is missing")
}

// FailType notes that a field's value is not what is wanted.
func (o *Object) FailType(name, want string, value jsontext.Value) {
	o.failTypeWithHint(name, want, value, "")
}

func (o *Object) failTypeWithHint(name, want string, value jsontext.Value, hint string) {
	if o.notes != nil {
		o.notes.Mistyped = append(o.notes.Mistyped, name)
	}
	o.Failf(event.CodeWrongType, name, "must be %s, not %.60s%s", want, []byte(value), hint)
}

// FailRepeatedKey notes that a map has a key twice.
func (o *Object) FailRepeatedKey(name string, key []byte) {
	o.Failf(event.CodeInvalidField, name, "must have each key once, not %.60q twice", key)
}

// AdoptElement takes over the fault, if any, of an Object from Element.
func (o *Object) AdoptElement(element *Object) {
	if !o.Failed() {
		o.fault = element.fault
	}
}

// AdoptChild takes over the fault, if any, of the object in a field.
func (o *Object) AdoptChild(name string, child *Object) {
	if f := child.fault; f != nil {
		o.fail(f.code, name+"."+f.subject, f.format, f.args...)
	}
}
