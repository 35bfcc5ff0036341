//! The browser's storage. Its JSON is the browser's own, so a long text that is not asked for is never copied.

use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::JsValue;

use crate::{address, widgets};

/// A place that keeps values by key, unless the browser forbids it.
#[derive(Clone, Copy)]
pub struct Storage(&'static str);

/// What every tab shares, and what stays.
pub const LOCAL: Storage = Storage("localStorage");
/// What goes with this tab.
pub const SESSION: Storage = Storage("sessionStorage");

impl Storage {
    pub fn get<Value: DeserializeOwned>(self, key: &str) -> Option<Value> {
        serde_wasm_bindgen::from_value(widgets::read_stored(self.name()?, key)).ok()
    }

    /// Tells whether it worked.
    pub fn set(self, key: &str, value: &impl Serialize) -> bool {
        serde_wasm_bindgen::to_value(value).is_ok_and(|value| self.write(key, &value))
    }

    /// Tells whether it worked.
    pub fn remove(self, key: &str) -> bool {
        self.write(key, &JsValue::UNDEFINED)
    }

    pub fn keys(self) -> Vec<String> {
        self.name().map(widgets::stored_keys).unwrap_or_default()
    }

    fn write(self, key: &str, value: &JsValue) -> bool {
        self.name().is_some_and(|name| widgets::write_stored(name, key, value))
    }

    /// A frame in somebody's page leaves storage alone.
    fn name(self) -> Option<&'static str> {
        (!address::is_embedded()).then_some(self.0)
    }
}
