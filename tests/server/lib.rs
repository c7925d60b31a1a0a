//! An HTTP server on loopback, which answers as a test tells it to. It serves until the process ends.

use rustls::{ServerConfig, ServerConnection, StreamOwned, crypto::ring, pki_types::PrivatePkcs8KeyDer};
use serde_json::{Value, json};
use std::{
    collections::HashMap,
    io::{self, BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::Arc,
    thread,
};

pub struct Request {
    pub method: String,
    /// With its query.
    pub path: String,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    /// `Null` unless it is JSON.
    pub body: Value,
}

#[derive(Clone)]
pub struct Response {
    status: u16,
    headers: String,
    body: String,
    breaks_off: bool,
}

/// Gives the server's URL. Each connection has a thread of its own, so `answer` may block.
pub fn serve(answer: impl Fn(Request) -> Response + Send + Sync + 'static) -> String {
    format!("http://127.0.0.1:{}", listen(move |stream| converse(stream, &answer)))
}

/// As [`serve`], over TLS. Also gives the certificate, in PEM, which is new and signed by itself.
pub fn serve_tls(answer: impl Fn(Request) -> Response + Send + Sync + 'static) -> (String, String) {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    #[allow(deprecated, reason = "the client has the same provider")]
    let config = ServerConfig::builder_with_provider(Arc::new(ring::default_provider()));
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = Arc::new(config.with_single_cert(vec![made.cert.der().clone()], key.into()).unwrap());
    let port = listen(move |stream| {
        let connection = ServerConnection::new(config.clone()).map_err(io::Error::other)?;
        converse(StreamOwned::new(connection, stream), &answer)
    });
    (format!("https://127.0.0.1:{port}"), made.cert.pem())
}

impl Response {
    pub fn new(status: u16, body: impl ToString) -> Self {
        Self { status, headers: String::new(), body: body.to_string(), breaks_off: false }
    }

    pub fn ok(body: Value) -> Self {
        Self::new(200, body)
    }

    /// An error that asks for a wait of one millisecond.
    pub fn error(status: u16, message: &str) -> Self {
        Self::new(status, json!({"error": {"message": message}})).header("retry-after-ms", "1")
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }

    /// The connection closes halfway through the body.
    pub fn breaking_off(self) -> Self {
        Self { breaks_off: true, ..self }
    }
}

fn listen(handle: impl Fn(TcpStream) -> io::Result<()> + Send + Sync + 'static) -> u16 {
    let (listener, handle) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(handle));
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let handle = handle.clone();
            thread::spawn(move || stream.set_nodelay(true).and_then(|()| handle(stream)));
        }
    });
    port
}

fn converse(stream: impl Read + Write, answer: &impl Fn(Request) -> Response) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    loop {
        let Response { status, headers, body, breaks_off } = answer(read_request(&mut stream)?);
        let response = format!("HTTP/1.1 {status} -\r\ncontent-length: {}\r\n{headers}\r\n{body}", body.len());
        let left_out = if breaks_off { body.len() / 2 } else { 0 };
        stream.get_mut().write_all(&response.as_bytes()[..response.len() - left_out])?;
        stream.get_mut().flush()?;
        if breaks_off {
            return Ok(());
        }
    }
}

fn read_request(stream: &mut impl BufRead) -> io::Result<Request> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        if stream.read_until(b'\n', &mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let mut fields = [httparse::EMPTY_HEADER; 32];
    let mut parsed = httparse::Request::new(&mut fields);
    parsed.parse(&head).map_err(io::Error::other)?;
    let fields =
        parsed.headers.iter().map(|field| (field.name.to_lowercase(), String::from_utf8_lossy(field.value).into()));
    let headers: HashMap<_, String> = fields.collect();
    let mut body = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
    stream.read_exact(&mut body)?;
    let (method, path) = (parsed.method.unwrap().into(), parsed.path.unwrap().into());
    Ok(Request { method, path, headers, body: serde_json::from_slice(&body).unwrap_or_default() })
}
