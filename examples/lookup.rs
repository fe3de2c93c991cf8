// Prints whether a filter holds each key: rustc --edition 2021 lookup.rs && ./lookup FILE KEY...
use std::ffi::{c_void, CStr, CString};
use std::os::raw::{c_char, c_int};

#[link(name = "bitsieve")]
extern "C" {
    fn bitsieve_last_error() -> *const c_char;
    fn bitsieve_open(path: *const c_char, follow: bool, filter: *mut *mut c_void) -> c_int;
    fn bitsieve_contains(filter: *const c_void, key: *const u8, size: usize, hit: *mut bool) -> c_int;
    fn bitsieve_close(filter: *mut c_void);
}

fn check(status: c_int) -> Result<(), String> {
    match status {
        0 => Ok(()),
        _ => Err(unsafe { CStr::from_ptr(bitsieve_last_error()) }.to_string_lossy().into_owned()),
    }
}

struct Filter(*mut c_void);

impl Filter {
    fn open(path: &str) -> Result<Self, String> {
        let path = CString::new(path).map_err(|error| error.to_string())?;
        let mut handle = std::ptr::null_mut();
        check(unsafe { bitsieve_open(path.as_ptr(), true, &mut handle) }).map(|()| Self(handle))
    }

    fn contains(&self, key: &str) -> Result<bool, String> {
        let mut hit = false;
        check(unsafe { bitsieve_contains(self.0, key.as_ptr(), key.len(), &mut hit) }).map(|()| hit)
    }
}

impl Drop for Filter {
    fn drop(&mut self) {
        unsafe { bitsieve_close(self.0) }
    }
}

fn main() -> Result<(), String> {
    let mut args = std::env::args().skip(1);
    let filter = Filter::open(&args.next().ok_or("give a file and keys")?)?;
    for key in args {
        println!("{} {}", key, filter.contains(&key)?);
    }
    Ok(())
}
