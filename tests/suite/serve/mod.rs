//! `mixwright serve`, as its callers see it. `tests/app` tries its pages in a browser.

mod api;
mod guards;
mod store;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::Value;

use crate::common::Scratch;

/// A server of our own on a free port. It serves `works`, inside its scratch folder.
pub struct Served {
    process: Child,
    address: String,
}

pub struct Reply {
    pub status: u16,
    /// In lower case.
    pub head: String,
    pub body: Vec<u8>,
}

impl Reply {
    fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    #[track_caller]
    pub fn json(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text());
        serde_json::from_slice(&self.body).unwrap()
    }
}

impl Served {
    pub fn start(scratch: &Scratch, flags: &[&str]) -> Self {
        let mut command = scratch.command(&["serve", "works", "--port", "0"]);
        command
            .args(flags)
            .env_remove("MIXWRIGHT_TOKEN")
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut process = command.spawn().unwrap();
        let mut first_line = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut first_line).unwrap();
        let address = first_line.trim_end().replace("http://", "");
        let served = Self { process, address };
        assert!(first_line.starts_with("http://127.0.0.1:"), "{first_line}");
        served
    }

    /// Sends a request, and leaves its reply unread.
    fn send(&self, call: &str, headers: &[&str], body: &[u8]) -> TcpStream {
        let mut head =
            format!("{call} HTTP/1.1\r\nConnection: close\r\nContent-Length: {}\r\n", body.len());
        if !headers.iter().any(|header| header.starts_with("Host:")) {
            head += &format!("Host: {}\r\n", self.address);
        }
        head.extend(headers.iter().map(|header| format!("{header}\r\n")));
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.write_all(&[head.as_bytes(), b"\r\n", body].concat()).unwrap();
        stream
    }

    fn call_with(&self, call: &str, headers: &[&str], body: &[u8]) -> Reply {
        let mut bytes = Vec::new();
        self.send(call, headers, body).read_to_end(&mut bytes).unwrap();
        let split = bytes.windows(4).position(|four| four == b"\r\n\r\n").unwrap();
        let head = String::from_utf8_lossy(&bytes[..split]).to_lowercase();
        Reply { status: head[9..12].parse().unwrap(), head, body: bytes[split + 4..].to_vec() }
    }

    /// `call` is the method and the path.
    pub fn call(&self, call: &str, body: impl ToString) -> Reply {
        self.call_with(call, &[], body.to_string().as_bytes())
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}
