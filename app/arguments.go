package app

import (
	"fmt"
	"reflect"
)

// required names an argument that is nil, or that is an interface which holds a nil pointer.
func required(name string, argument any) error {
	if v := reflect.ValueOf(argument); !v.IsValid() || isNil(v) {
		return fmt.Errorf("the %s is nil", name)
	}
	return nil
}

func isNil(v reflect.Value) bool {
	return (v.Kind() == reflect.Pointer || v.Kind() == reflect.Func) && v.IsNil()
}

// checkConfig names a setting that is negative, or that holds a nil pointer. It goes by the
// fields, so that it misses no setting that is added later.
func checkConfig(cfg any) error {
	v := reflect.ValueOf(cfg)
	return checkSetting(v.Type().Name(), v)
}

func checkSetting(name string, v reflect.Value) error {
	switch {
	case v.CanInt() && v.Int() < 0:
		return fmt.Errorf("%s is %v: make it positive, or 0 for the default", name, v)
	case v.Kind() == reflect.Interface && isNil(v.Elem()):
		return fmt.Errorf("%s is a nil %s: give one, or leave it out", name, v.Elem().Type())
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			if field.Name == "VerifyEvery" { // Negative means never.
				continue
			}
			if err := checkSetting(name+"."+field.Name, value); err != nil {
				return err
			}
		}
	}
	return nil
}
