//! Marks a Rust program for the Lapse profiler, in the same trace as any C in the process.
//!
//! ```
//! fn update(bodies: &[f32]) {
//!     let _zone = lapse::zone!("physics");
//!     lapse::plot!("bodies", bodies.len());
//! }
//!
//! update(&[1.0]);
//! lapse::frame!();
//! ```
//!
//! Nothing is recorded unless the program runs under `lapse record` or has another output. Without
//! the feature `enable`, the macros leave no code and do not evaluate their arguments.
#![warn(missing_docs)]

#[doc(hidden)]
pub mod detail;
mod ffi;

use std::marker::PhantomData;

/// Begins a zone, which lasts until the [`Zone`] that this gives is dropped.
///
/// The name is a constant; with none, the zone has its function's. With `if_slower`, a zone that is
/// quicker than that [`Duration`](std::time::Duration) is dropped with its children.
///
/// ```
/// # use std::time::Duration;
/// let _zone = lapse::zone!();
/// let _zone = lapse::zone!("draw", color = 0xff8000);
/// let _zone = lapse::zone!("query", if_slower = Duration::from_micros(3));
/// ```
#[macro_export]
macro_rules! zone {
    () => {
        $crate::zone!("")
    };
    ($name:expr $(, color = $color:expr)? $(, if_slower = $threshold:expr)? $(,)?) => {
        if $crate::detail::IS_ENABLED {
            $crate::__site!($name $(, $color)?).begin(None $(.or(Some($threshold)))?)
        } else {
            $crate::Zone::NONE
        }
    };
}

/// Begins a span: a zone outside any nesting, which may be held across an `.await`.
#[macro_export]
macro_rules! span {
    ($name:expr $(, color = $color:expr)? $(,)?) => {
        if $crate::detail::IS_ENABLED {
            $crate::__site!($name $(, $color)?).begin_span()
        } else {
            $crate::Span::NONE
        }
    };
}

/// Ends a frame and begins the next, of the main set or of one with a constant name.
#[macro_export]
macro_rules! frame {
    () => {
        $crate::frame!("")
    };
    ($name:expr $(,)?) => {
        if $crate::detail::IS_ENABLED {
            static __LAPSE_SET: $crate::detail::Named = $crate::detail::Named::new($name);
            __LAPSE_SET.frame();
        }
    };
}

/// Adds a number of any primitive type to the plot with a constant name.
#[macro_export]
macro_rules! plot {
    ($name:expr, $value:expr $(,)?) => {
        if $crate::detail::IS_ENABLED {
            static __LAPSE_PLOT: $crate::detail::Named = $crate::detail::Named::new($name);
            __LAPSE_PLOT.plot($value as f64);
        }
    };
}

/// Adds a line to the log. It takes what [`format!`] does, and formats only while recording.
#[macro_export]
macro_rules! message {
    ($($format:tt)+) => {
        if $crate::is_recording() {
            $crate::detail::message(::std::format_args!($($format)+));
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __site {
    ($name:expr $(, $color:expr)?) => {{
        fn __lapse_here() -> &'static str {
            $crate::detail::function_around(__lapse_here)
        }
        static __LAPSE_SITE: $crate::detail::Site =
            $crate::detail::Site::new($name, __lapse_here, file!(), line!(), 0 $(| $color)?);
        &__LAPSE_SITE
    }};
}

/// An open zone, from [`zone!`]. Zones end innermost first, and on the thread that began them.
#[must_use = "a zone ends when this is dropped, so write `let _zone = ...`"]
#[derive(Debug)]
pub struct Zone {
    token: ffi::Token,
    stays_on_its_thread: PhantomData<*const ()>,
}

impl Zone {
    #[doc(hidden)]
    pub const NONE: Zone = Zone::of(ffi::Token::NONE);

    const fn of(token: ffi::Token) -> Zone {
        Zone {
            token,
            stays_on_its_thread: PhantomData,
        }
    }

    /// Adds a line of text.
    #[inline]
    pub fn text(&self, text: &str) {
        // SAFETY: it copies `len` bytes before it returns.
        unsafe { ffi::lapse_zone_text(self.token, text.as_ptr(), text.len()) }
    }

    /// Labels this zone, which still counts under its site.
    #[inline]
    pub fn rename(&self, name: &str) {
        // SAFETY: as above.
        unsafe { ffi::lapse_zone_name(self.token, name.as_ptr(), name.len()) }
    }

    /// Gives it a number. The last one counts.
    #[inline]
    pub fn value(&self, value: i64) {
        // SAFETY: it takes any token.
        unsafe { ffi::lapse_zone_value(self.token, value) }
    }
}

impl Drop for Zone {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: it takes any token. One that is out of order is a warning in the trace.
        unsafe { ffi::lapse_end(self.token) }
    }
}

/// An open span, from [`span!`]. Spans may overlap, and any thread may drop one.
#[must_use = "a span ends when this is dropped, so write `let _span = ...`"]
#[derive(Debug)]
pub struct Span(ffi::Span);

impl Span {
    #[doc(hidden)]
    pub const NONE: Span = Span(ffi::Span::NONE);
}

impl Drop for Span {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: it takes any span.
        unsafe { ffi::lapse_span_end(self.0) }
    }
}

/// Pauses the recording of the whole process. The calls do not nest.
#[inline]
pub fn suspend() {
    // SAFETY: it may be called at any time, as may the next two.
    unsafe { ffi::lapse_suspend() }
}

/// Goes on recording.
#[inline]
pub fn resume() {
    unsafe { ffi::lapse_resume() }
}

/// Whether there is an output, and nothing is suspended.
#[inline]
pub fn is_recording() -> bool {
    unsafe { ffi::lapse_is_recording() != 0 }
}
