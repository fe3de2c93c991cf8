// Prints whether a filter holds each key: go run lookup.go FILE KEY...
package main

// #cgo pkg-config: bitsieve
// #include <bitsieve/c.h>
// #include <stdlib.h>
import "C"

import (
	"errors"
	"fmt"
	"log"
	"os"
	"runtime"
	"unsafe"
)

// The message belongs to the thread, so the goroutine must stay on it.
func check(call func() C.bitsieve_status) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if call() == C.BITSIEVE_OK {
		return nil
	}
	return errors.New(C.GoString(C.bitsieve_last_error()))
}

func main() {
	path := C.CString(os.Args[1])
	defer C.free(unsafe.Pointer(path))
	var filter *C.bitsieve_filter
	if err := check(func() C.bitsieve_status { return C.bitsieve_open(path, true, &filter) }); err != nil {
		log.Fatal(err)
	}
	defer C.bitsieve_close(filter)
	for _, key := range os.Args[2:] {
		var hit C.bool
		text := (*C.char)(unsafe.Pointer(&[]byte(key + "\x00")[0]))
		if err := check(func() C.bitsieve_status { return C.bitsieve_contains(filter, text, C.size_t(len(key)), &hit) }); err != nil {
			log.Fatal(err)
		}
		fmt.Println(key, hit)
	}
}
