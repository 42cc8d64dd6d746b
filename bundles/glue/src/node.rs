//! Reads JavaScript values through Node-API itself, since napi's wrappers copy each string twice.
#![expect(unsafe_code, reason = "Node-API is a C interface")]

use std::ptr::null_mut;

use napi::{Result, check_status, sys};

/// A live JavaScript value. It must not outlast the native call that received it.
#[derive(Clone, Copy)]
pub(crate) struct Handle {
    env: sys::napi_env,
    raw: sys::napi_value,
}

pub(crate) enum Kind {
    /// `undefined`, and whatever else JSON cannot hold.
    Absent,
    Null,
    Bool(bool),
    Number(f64),
    String,
    Array,
    Object,
}

/// Calls a Node-API function whose last parameter receives the result.
macro_rules! read {
    ($function:ident($($argument:expr),*) or $initial:expr) => {{
        let mut result = $initial;
        // SAFETY: a `Handle` is live, and Node-API checks its type. A buffer has the length passed beside it.
        check_status!(unsafe { sys::$function($($argument,)* &mut result) }).map(|()| result)
    }};
}

impl Handle {
    /// # Safety
    ///
    /// `raw` must be a value of `env`, in a native call that lasts as long as the handle.
    pub(crate) unsafe fn new(env: sys::napi_env, raw: sys::napi_value) -> Self {
        Self { env, raw }
    }

    pub(crate) fn kind(self) -> Result<Kind> {
        let Self { env, raw } = self;
        Ok(match read!(napi_typeof(env, raw) or 0)? {
            sys::ValueType::napi_string => Kind::String,
            sys::ValueType::napi_object if read!(napi_is_array(env, raw) or false)? => Kind::Array,
            sys::ValueType::napi_object => Kind::Object,
            sys::ValueType::napi_number => Kind::Number(read!(napi_get_value_double(env, raw) or 0.0)?),
            sys::ValueType::napi_boolean => Kind::Bool(read!(napi_get_value_bool(env, raw) or false)?),
            sys::ValueType::napi_null => Kind::Null,
            _ => Kind::Absent,
        })
    }

    pub(crate) fn items(self) -> Result<impl Iterator<Item = Result<Self>>> {
        let Self { env, raw } = self;
        let item = move |index| Ok(Self { env, raw: read!(napi_get_element(env, raw, index) or null_mut())? });
        Ok((0..read!(napi_get_array_length(env, raw) or 0)?).map(item))
    }

    /// The array of an object's own enumerable keys.
    pub(crate) fn keys(self) -> Result<Self> {
        let Self { env, raw } = self;
        let (own, strings) = (sys::KeyCollectionMode::own_only, sys::KeyConversion::numbers_to_strings);
        let filter = sys::KeyFilter::enumerable | sys::KeyFilter::skip_symbols;
        Ok(Self { env, raw: read!(napi_get_all_property_names(env, raw, own, filter, strings) or null_mut())? })
    }

    pub(crate) fn get(self, key: Self) -> Result<Self> {
        let Self { env, raw } = self;
        Ok(Self { env, raw: read!(napi_get_property(env, raw, key.raw) or null_mut())? })
    }

    /// A string's length in UTF-16 units, in constant time.
    pub(crate) fn units(self) -> Result<usize> {
        read!(napi_get_value_string_utf16(self.env, self.raw, null_mut(), 0) or 0)
    }

    /// The first `units` of a string, or a little more. A lone surrogate becomes U+FFFD.
    pub(crate) fn utf8(self, units: usize) -> Result<String> {
        let room = 3 * units + 4;
        let mut bytes = Vec::<u8>::with_capacity(room);
        let len = read!(napi_get_value_string_utf8(self.env, self.raw, bytes.as_mut_ptr().cast(), room) or 0)?;
        // SAFETY: Node wrote `len` bytes. It writes whole characters only, and replaces lone surrogates.
        Ok(unsafe {
            bytes.set_len(len);
            String::from_utf8_unchecked(bytes)
        })
    }

    /// The first `units` of a string, with DEL in place of every unit that is not ASCII.
    pub(crate) fn ascii(self, units: usize) -> Result<String> {
        let mut wide = Vec::<u16>::with_capacity(units + 1);
        let len = read!(napi_get_value_string_utf16(self.env, self.raw, wide.as_mut_ptr(), units + 1) or 0)?;
        // SAFETY: Node wrote `len` units, and bytes up to 0x7f are valid UTF-8.
        Ok(unsafe {
            wide.set_len(len);
            String::from_utf8_unchecked(wide.iter().map(|&unit| unit.min(0x7f) as u8).collect())
        })
    }
}
