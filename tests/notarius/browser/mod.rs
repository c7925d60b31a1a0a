//! The site in a real browser. These tests need Chromium's `chromedriver` on the path:
//! `cargo test browser -- --ignored`.

mod correcting;
mod driver;
mod from_disk;
mod long_campaign;
