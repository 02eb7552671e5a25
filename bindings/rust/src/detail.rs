//! What the macros expand to. Not part of the contract.
//!
//! Each use of a macro has a static, which is defined in the library at its first use. Threads that
//! race for that get the same definition, since it goes by content.

use crate::{ffi, Span, Zone};
use std::ffi::CString;
use std::os::raw::c_char;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
use std::time::Duration;

pub const IS_ENABLED: bool = cfg!(feature = "enable");

fn terminated(text: &str) -> CString {
    CString::new(text.replace('\0', "\\x00")).unwrap_or_default()
}

/// The path of the function that another is declared in. A closure counts as its function.
pub fn function_around<F>(_inner: F) -> &'static str {
    let path = std::any::type_name::<F>();
    let outer = path.rsplit_once("::").map_or(path, |(outer, _)| outer);
    outer.trim_end_matches("::{{closure}}")
}

pub struct Site {
    name: &'static str,
    function: fn() -> &'static str,
    file: &'static str,
    line: u32,
    color: u32,
    defined: AtomicUsize,
}

impl Site {
    pub const fn new(
        name: &'static str,
        function: fn() -> &'static str,
        file: &'static str,
        line: u32,
        color: u32,
    ) -> Site {
        Site {
            name,
            function,
            file,
            line,
            color,
            defined: AtomicUsize::new(0),
        }
    }

    #[cold]
    fn define(&self) -> ffi::SiteAddress {
        let [name, function, file] = [self.name, (self.function)(), self.file].map(terminated);
        let description = ffi::Site {
            name: if self.name.is_empty() {
                std::ptr::null()
            } else {
                name.as_ptr()
            },
            function: function.as_ptr(),
            file: file.as_ptr(),
            line: self.line,
            color: self.color,
            status: 0,
            flags: 0,
            id: 0,
        };
        // SAFETY: it copies the description and its strings before it returns.
        let site = unsafe { ffi::lapse_site_define(&description) };
        self.defined.store(site, Ordering::Release); // pairs with the acquire in `address`
        site
    }

    #[inline]
    fn address(&self) -> ffi::SiteAddress {
        match self.defined.load(Ordering::Acquire) {
            0 => self.define(),
            site => site,
        }
    }

    #[inline]
    pub fn begin(&self, threshold: Option<Duration>) -> Zone {
        let threshold_ns = threshold.map(|time| time.as_nanos().try_into().unwrap_or(i64::MAX));
        // SAFETY: the library's sites last as long as the process.
        Zone::of(unsafe {
            match threshold_ns {
                None => ffi::lapse_begin(self.address()),
                Some(ns) => ffi::lapse_begin_if_slower(self.address(), ns),
            }
        })
    }

    #[inline]
    pub fn begin_span(&self) -> Span {
        // SAFETY: as above, and the name may be null.
        Span(unsafe { ffi::lapse_span_begin(self.address(), std::ptr::null()) })
    }
}

/// A set of frames, or a plot.
pub struct Named {
    name: &'static str,
    id: AtomicU32,
}

impl Named {
    pub const fn new(name: &'static str) -> Named {
        Named {
            name,
            id: AtomicU32::new(0),
        }
    }

    #[inline]
    fn id(&self, define: impl FnOnce(*const c_char) -> u32) -> u32 {
        let mut id = self.id.load(Ordering::Acquire); // pairs with the release below
        if id == 0 {
            let name = terminated(self.name);
            id = define(name.as_ptr());
            self.id.store(id, Ordering::Release);
        }
        id
    }

    #[inline]
    pub fn frame(&self) {
        // SAFETY: the name ends in a NUL, and is copied.
        unsafe { ffi::lapse_frame(self.id(|name| ffi::lapse_frame_set_define(name))) }
    }

    #[inline]
    pub fn plot(&self, value: f64) {
        // SAFETY: as above.
        unsafe { ffi::lapse_plot(self.id(|name| ffi::lapse_plot_define(name)), value) }
    }
}

pub fn message(format: std::fmt::Arguments) {
    let text = format
        .as_str()
        .map_or_else(|| format.to_string().into(), std::borrow::Cow::from);
    // SAFETY: it copies `len` bytes before it returns.
    unsafe { ffi::lapse_message(ffi::INFO, 0, text.as_ptr(), text.len()) }
}
