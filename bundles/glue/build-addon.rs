//! The build script of every addon.

fn main() {
    napi_build::setup();
}
