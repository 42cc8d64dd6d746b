//! Turns whatever the host delivers into JSON, and loses nothing that a guard has to see.

use guard_core::limits::{MAX_BYTES, MAX_DEPTH};
use napi::bindgen_prelude::FromNapiValue;
use napi::{Result, sys};
use serde_json::{Map, Number, Value};

use crate::node::{Handle, Kind};

/// Up to this length a string always crosses as it is, so that keys read right in a path.
const SHORT: usize = 512;

/// Any JavaScript value, as an export's argument.
///
/// A value past the [`limits`](guard_core::limits), a cyclic one included, is cut off just past them. Each guard's
/// own check of the limits then gives its stated answer.
#[derive(Debug)]
pub struct Json(pub Value);

/// [`Json`] whose long strings keep their ASCII only, which spares the cost of encoding other scripts.
#[derive(Debug)]
pub struct AsciiJson(pub Value);

#[expect(unsafe_code, reason = "napi's trait has an unsafe method")]
impl FromNapiValue for Json {
    unsafe fn from_napi_value(env: sys::napi_env, raw: sys::napi_value) -> Result<Self> {
        // SAFETY: napi passes an argument of the running call.
        Crossing::default().value(unsafe { Handle::new(env, raw) }, 0).map(|value| Self(value.unwrap_or_default()))
    }
}

#[expect(unsafe_code, reason = "napi's trait has an unsafe method")]
impl FromNapiValue for AsciiJson {
    unsafe fn from_napi_value(env: sys::napi_env, raw: sys::napi_value) -> Result<Self> {
        let mut crossing = Crossing { ascii: true, ..Crossing::default() };
        // SAFETY: napi passes an argument of the running call.
        crossing.value(unsafe { Handle::new(env, raw) }, 0).map(|value| Self(value.unwrap_or_default()))
    }
}

#[derive(Default)]
struct Crossing {
    ascii: bool,
    /// The size so far. It is never more than the limits will count, so a value that was cut off is past them.
    bytes: usize,
    too_deep: bool,
}

impl Crossing {
    fn is_cut(&self) -> bool {
        self.too_deep || self.bytes > MAX_BYTES
    }

    fn value(&mut self, handle: Handle, depth: usize) -> Result<Option<Value>> {
        let value = match handle.kind()? {
            Kind::Absent => return Ok(None),
            Kind::Null => Value::Null,
            Kind::Bool(value) => value.into(),
            Kind::Number(value) => number(value),
            Kind::String => self.string(handle)?.into(),
            Kind::Array | Kind::Object if depth == MAX_DEPTH => {
                self.too_deep = true;
                Value::Array(Vec::new())
            }
            Kind::Array => self.array(handle, depth + 1)?.into(),
            Kind::Object => self.object(handle, depth + 1)?.into(),
        };
        self.bytes += 1;
        Ok(Some(value))
    }

    fn string(&mut self, handle: Handle) -> Result<String> {
        let units = handle.units()?.min(MAX_BYTES + 1);
        let text = if self.ascii && units > SHORT { handle.ascii(units) } else { handle.utf8(units) }?;
        // Only a development build has this fault, with which the tests prove that a panic is contained.
        debug_assert!(text != "\0panic", "injected fault");
        self.bytes += text.len();
        Ok(text)
    }

    fn array(&mut self, handle: Handle, depth: usize) -> Result<Vec<Value>> {
        let mut items = Vec::new();
        for item in handle.items()? {
            let item = self.value(item?, depth)?;
            self.bytes += usize::from(item.is_none());
            items.push(item.unwrap_or_default());
            if self.is_cut() {
                break;
            }
        }
        Ok(items)
    }

    fn object(&mut self, handle: Handle, depth: usize) -> Result<Map<String, Value>> {
        let mut fields = Map::new();
        for key in handle.keys()?.items()? {
            let key = key?;
            let Some(value) = self.value(handle.get(key)?, depth)? else { continue };
            let mut name = self.string(key)?;
            // Keys that differ in a lone surrogate cross as one, and the second must not replace the first.
            while fields.contains_key(&name) {
                name = format!("{name}\u{fffd}{}", fields.len());
            }
            fields.insert(name, value);
            if self.is_cut() {
                break;
            }
        }
        Ok(fields)
    }
}

/// JavaScript has one type of number, and JSON writes a whole one without a point.
fn number(value: f64) -> Value {
    const MAX_SAFE: f64 = (1_u64 << 53) as f64;
    if value.fract() == 0.0 && value.abs() <= MAX_SAFE {
        (value as i64).into()
    } else {
        Number::from_f64(value).map_or(Value::Null, Value::Number)
    }
}
