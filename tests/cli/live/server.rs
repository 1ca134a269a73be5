//! A web server on loopback that plays recorded replies back.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::{fs, thread};

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};

use crate::common::testdata;

pub struct Response {
    pub status: u16,
    pub header: Option<(&'static str, String)>,
    pub body: String,
}

impl Response {
    pub fn ok(body: impl ToString) -> Self {
        Self { status: 200, header: None, body: body.to_string() }
    }

    pub fn status(status: u16) -> Self {
        Self { status, header: None, body: String::new() }
    }

    pub fn with(self, name: &'static str, value: impl ToString) -> Self {
        Self { header: Some((name, value.to_string())), ..self }
    }

    /// The same with a change to its JSON.
    pub fn edited(self, change: impl FnOnce(&mut Value)) -> Self {
        let mut body = serde_json::from_str(&self.body).unwrap();
        change(&mut body);
        Self::ok(body)
    }
}

/// What the ResourceManager of a version answered for a request target.
pub fn recorded(version: &str, target: &str) -> Response {
    let file = |name: &str| fs::read_to_string(testdata(&format!("rest/{version}/{name}.json"))).ok();
    let url = url::Url::parse(&format!("http://rm{target}")).unwrap();
    let body = match url.query_pairs().find(|(name, _)| name == "name") {
        Some((_, key)) => {
            let site: Value = serde_json::from_str(&file("site").unwrap()).unwrap();
            site.get(&*key).map(|value| json!({"property": {"key": key, "value": value}}).to_string())
        }
        None => url.path().strip_prefix("/ws/v1/cluster/").and_then(file),
    };
    body.map_or(Response::status(404), Response::ok)
}

/// Serves until the process ends, and gives the server's address.
pub fn serve(answer: impl Fn(&str) -> Response + Send + Sync + 'static) -> String {
    listen(None, answer)
}

/// The same over HTTPS, with a certificate of the CA in `testdata/rest/tls`.
pub fn serve_tls(answer: impl Fn(&str) -> Response + Send + Sync + 'static) -> String {
    let pem = testdata("rest/tls/server.pem");
    let (chain, key) =
        (vec![CertificateDer::from_pem_file(&pem).unwrap()], PrivateKeyDer::from_pem_file(&pem).unwrap());
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let config = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
    listen(Some(Arc::new(config.with_no_client_auth().with_single_cert(chain, key).unwrap())), answer)
}

fn listen(
    tls: Option<Arc<ServerConfig>>,
    answer: impl Fn(&str) -> Response + Send + Sync + 'static,
) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address =
        format!("{}://{}", if tls.is_some() { "https" } else { "http" }, listener.local_addr().unwrap());
    thread::spawn(move || {
        for socket in listener.incoming().map_while(Result::ok) {
            match tls.clone() {
                Some(tls) => exchange(StreamOwned::new(ServerConnection::new(tls).unwrap(), socket), &answer),
                None => exchange(socket, &answer),
            }
        }
    });
    address
}

fn exchange(mut stream: impl Read + Write, answer: &impl Fn(&str) -> Response) {
    let lines = BufReader::new(&mut stream).lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let Some(target) = head.first().and_then(|line| line.split(' ').nth(1)) else { return };
    let Response { status, header, body } = answer(target);
    let header = header.map(|(name, value)| format!("{name}: {value}\r\n")).unwrap_or_default();
    let length = body.len();
    let reply =
        format!("HTTP/1.1 {status} -\r\n{header}Connection: close\r\nContent-Length: {length}\r\n\r\n{body}");
    // The client may have had its answer from another server, and gone.
    let _ = stream.write_all(reply.as_bytes()).and_then(|()| stream.flush());
}
