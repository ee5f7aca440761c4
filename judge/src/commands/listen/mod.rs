//! `judge listen`: imports problems from the Competitive Companion browser extension.

mod command;
mod http;
mod import;
mod problem_url;

pub use command::{Arguments, run};

use std::net::TcpListener;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use anyhow::Result;

use import::{ImportResult, Importer};

/// Connections above this limit are dropped.
const MAX_CONNECTIONS: usize = 128;

/// Serves requests until the process exits, and passes the result of each to `report_result`.
fn serve_requests(
    listener: &TcpListener,
    importer: &Importer,
    report_result: impl Fn(Result<ImportResult>) + Sync,
) {
    let connection_count = AtomicUsize::new(0);
    // Serialize imports: a contest's problems arrive concurrently and must not get the same id.
    let import_lock = Mutex::new(());
    let import_body = |body: &[u8]| {
        let payload = serde_json::from_slice(body)
            .map_err(|error| http::HttpError::new(400, format!("not a problem: {error}")))?;
        let _guard = import_lock.lock();
        importer
            .import_problem(&payload)
            .map_err(|error| http::HttpError::new(500, format!("{error:#}")))
    };
    std::thread::scope(|scope| {
        for mut stream in listener.incoming().flatten() {
            if connection_count.load(SeqCst) >= MAX_CONNECTIONS {
                continue;
            }
            connection_count.fetch_add(1, SeqCst);
            let (connection_count, import_body, report_result) =
                (&connection_count, &import_body, &report_result);
            scope.spawn(move || {
                let result = http::read_post(&mut stream).and_then(|body| import_body(&body));
                let error = result.as_ref().err().cloned();
                report_result(
                    result.map_err(|error| anyhow::anyhow!("refused a request: {}", error.reason)),
                );
                http::send_response(stream, error);
                connection_count.fetch_sub(1, SeqCst);
            });
        }
    });
}
