//! A minimal HTTP server for the extension's JSON POST requests.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::{Duration, Instant};

const MAX_HEADER_SIZE: usize = 16 << 10;
const MAX_BODY_SIZE: usize = 16 << 20;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct HttpError {
    status: u16,
    pub reason: String,
}

impl HttpError {
    pub fn new(status: u16, reason: impl Into<String>) -> Self {
        Self { status, reason: reason.into() }
    }
}

pub fn read_post(stream: &mut TcpStream) -> Result<Vec<u8>, HttpError> {
    let deadline = Instant::now() + REQUEST_TIMEOUT;
    let mut received = Vec::new();
    let body_range = loop {
        read_chunk(stream, &mut received, deadline)?;
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut request = httparse::Request::new(&mut headers);
        match request.parse(&received) {
            Ok(httparse::Status::Complete(header_size)) if header_size <= MAX_HEADER_SIZE => {
                break header_size..header_size + validate_request(&request)?;
            }
            Ok(_) if received.len() > MAX_HEADER_SIZE => {
                return Err(HttpError::new(431, "its headers are too long"));
            }
            Ok(_) => {}
            Err(error) => return Err(HttpError::new(400, format!("it is not HTTP: {error}"))),
        }
    };
    while received.len() < body_range.end {
        read_chunk(stream, &mut received, deadline)?;
    }
    Ok(received[body_range].to_vec())
}

/// Returns the body length, or an error if `request` must be rejected.
fn validate_request(request: &httparse::Request) -> Result<usize, HttpError> {
    let get_header = |name: &str| {
        let header = request.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
        header.map(|header| String::from_utf8_lossy(header.value).trim().to_ascii_lowercase())
    };
    // Any web page can post to localhost, but cannot forge `Origin` or send a JSON `Content-Type`
    // without a preflight request.
    let is_extension = |origin: &str| {
        origin.split_once("://").is_some_and(|(scheme, _)| scheme.ends_with("-extension"))
    };
    if get_header("origin").is_some_and(|origin| !is_extension(&origin)) {
        return Err(HttpError::new(403, "it comes from a web page"));
    }
    if request.method != Some("POST") {
        return Err(HttpError::new(405, "it is not a POST"));
    }
    if get_header("content-type").is_none_or(|content_type| {
        content_type.split(';').next().map(str::trim) != Some("application/json")
    }) {
        return Err(HttpError::new(415, "it is not application/json"));
    }
    match get_header("content-length").and_then(|length| length.parse().ok()) {
        None => Err(HttpError::new(411, "it has no Content-Length")),
        Some(length) if length > MAX_BODY_SIZE => {
            Err(HttpError::new(413, "it is over the limit of 16 MiB"))
        }
        Some(length) => Ok(length),
    }
}

fn read_chunk(
    stream: &mut TcpStream,
    received: &mut Vec<u8>,
    deadline: Instant,
) -> Result<(), HttpError> {
    let mut buffer = [0; 16 << 10];
    let remaining_time = deadline.saturating_duration_since(Instant::now());
    match stream.set_read_timeout(Some(remaining_time)).and_then(|()| stream.read(&mut buffer)) {
        Ok(0) => Err(HttpError::new(400, "it ended early")),
        Ok(length) => {
            received.extend_from_slice(&buffer[..length]);
            Ok(())
        }
        Err(_) => Err(HttpError::new(408, "it took too long")),
    }
}

pub fn send_response(mut stream: TcpStream, error: Option<HttpError>) {
    let (status, reason_phrase, body) = error
        .map_or((200, "OK", String::new()), |error| (error.status, "Refused", error.reason + "\n"));
    let head = format!(
        "HTTP/1.1 {status} {reason_phrase}\r\nContent-Type: text/plain\r\nContent-Length: {}\r\nConnection: close",
        body.len()
    );
    let _ = stream.set_write_timeout(Some(REQUEST_TIMEOUT));
    let _ = stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes());
    // Drain the request first: closing with unread data resets the connection and discards the
    // response.
    let _ = stream.shutdown(Shutdown::Write);
    let deadline = Instant::now() + REQUEST_TIMEOUT / 10;
    while read_chunk(&mut stream, &mut Vec::new(), deadline).is_ok() {}
}
