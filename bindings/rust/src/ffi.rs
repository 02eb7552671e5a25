//! The part of <lapse/lapse.h> that the crate uses. Without the feature `enable`, each function
//! does nothing, and a zone or a span takes no room.

use std::os::raw::{c_char, c_int};

#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Token {
    #[cfg(feature = "enable")]
    #[allow(dead_code)] // only the library reads it
    number: u32,
}

impl Token {
    pub const NONE: Token = Token {
        #[cfg(feature = "enable")]
        number: 0,
    };
}

#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    #[cfg(feature = "enable")]
    #[allow(dead_code)]
    number: u64,
}

impl Span {
    pub const NONE: Span = Span {
        #[cfg(feature = "enable")]
        number: 0,
    };
}

#[repr(C)]
pub struct Site {
    pub name: *const c_char,
    pub function: *const c_char,
    pub file: *const c_char,
    pub line: u32,
    pub color: u32,
    pub status: u16,
    pub flags: u16,
    pub id: u32,
}

/// The address of a site of the library's.
pub type SiteAddress = usize;

pub const INFO: c_int = 2;

macro_rules! functions {
    ($(fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {
        #[cfg(feature = "enable")]
        extern "C" {
            $(pub fn $name($($argument: $type),*) $(-> $result)?;)*
        }
        $(
            #[cfg(not(feature = "enable"))]
            #[inline(always)]
            pub unsafe fn $name($(_: $type),*) $(-> $result)? {
                $(<$result>::default())?
            }
        )*
    };
}

functions! {
    fn lapse_site_define(description: *const Site) -> SiteAddress;
    fn lapse_begin(site: SiteAddress) -> Token;
    fn lapse_begin_if_slower(site: SiteAddress, threshold_ns: i64) -> Token;
    fn lapse_end(zone: Token);
    fn lapse_zone_name(zone: Token, name: *const u8, size: usize);
    fn lapse_zone_text(zone: Token, text: *const u8, size: usize);
    fn lapse_zone_value(zone: Token, value: i64);
    fn lapse_span_begin(site: SiteAddress, name: *const c_char) -> Span;
    fn lapse_span_end(span: Span);
    fn lapse_frame_set_define(name: *const c_char) -> u32;
    fn lapse_frame(set: u32);
    fn lapse_plot_define(name: *const c_char) -> u32;
    fn lapse_plot(plot: u32, value: f64);
    fn lapse_message(severity: c_int, color: u32, text: *const u8, size: usize);
    fn lapse_suspend();
    fn lapse_resume();
    fn lapse_is_recording() -> c_int;
}
