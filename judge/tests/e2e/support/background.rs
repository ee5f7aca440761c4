//! A judge that runs concurrently with the test.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, mpsc};

use super::TIMEOUT;

/// A running judge process, which is killed on drop.
pub struct BackgroundProcess {
    pub child: Child,
    pub stdout: LineReceiver,
    pub stderr: LineReceiver,
}

pub struct LineReceiver(Mutex<mpsc::Receiver<String>>);

impl BackgroundProcess {
    pub fn start(mut command: Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Self {
            stdout: LineReceiver::from_stream(child.stdout.take().unwrap()),
            stderr: LineReceiver::from_stream(child.stderr.take().unwrap()),
            child,
        }
    }
}

impl Drop for BackgroundProcess {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

impl LineReceiver {
    fn from_stream(stream: impl Read + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || {
            for line in BufReader::new(stream).lines().map_while(Result::ok) {
                if sender.send(line).is_err() {
                    break;
                }
            }
        });
        Self(Mutex::new(receiver))
    }

    /// Returns the next line that contains `text`.
    #[track_caller]
    pub fn wait_for_line(&self, text: &str) -> String {
        let receiver = self.0.lock().unwrap();
        while let Ok(line) = receiver.recv_timeout(TIMEOUT) {
            if line.contains(text) {
                return line;
            }
        }
        panic!("no output line contains {text:?}")
    }
}
