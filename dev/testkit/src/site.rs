use std::{
    collections::HashMap,
    net::TcpListener,
    path::PathBuf,
    sync::{Arc, Mutex},
    time::Instant,
};

use actix_web::{App, HttpRequest, HttpResponse, HttpServer, dev::ServerHandle, http::StatusCode, web};

/// A request that a [`Site`] received.
#[derive(Debug, Clone)]
pub struct Seen {
    pub method: String,
    /// With its query.
    pub path: String,
    /// By lower-case name.
    pub headers: HashMap<String, String>,
    pub body: Vec<u8>,
    pub at: Instant,
}

/// What a [`Site`] answers.
#[derive(Debug, Clone)]
pub struct Reply {
    status: u16,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
}

impl Reply {
    /// An empty reply.
    pub fn status(status: u16) -> Self {
        Self { status, headers: Vec::new(), body: Vec::new() }
    }

    /// A 200 of this type.
    pub fn ok(content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self::status(200).header("content-type", content_type).body(body)
    }

    /// A 200 of HTML.
    pub fn html(body: impl Into<Vec<u8>>) -> Self {
        Self::ok("text/html", body)
    }

    /// A 302.
    pub fn redirect(location: &str) -> Self {
        Self::status(302).header("location", location)
    }

    /// Adds a header.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Replaces the body.
    pub fn body(mut self, body: impl Into<Vec<u8>>) -> Self {
        self.body = body.into();
        self
    }
}

/// An HTML page that is long enough to be stored. `text` is put in as HTML.
pub fn article(title: &str, text: &str) -> String {
    let filler =
        "This sentence is here only so that the page has enough words on it to be kept by a crawler.";
    format!("<!doctype html><title>{title}</title><article><p>{text}</p><p>{filler}</p></article>")
}

type Handler = Arc<dyn Fn(&Seen) -> Reply + Send + Sync>;

#[derive(Default)]
struct Content {
    by_path: HashMap<String, Handler>,
    otherwise: Option<Handler>,
    seen: Vec<Seen>,
}

/// A web site on a loopback port, which remembers every request. Unknown paths are 404.
pub struct Site {
    origin: String,
    content: Arc<Mutex<Content>>,
    server: ServerHandle,
}

impl Site {
    /// Starts an empty site.
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
        let origin = format!("http://{}", listener.local_addr().expect("a bound port"));
        let content = Arc::<Mutex<Content>>::default();
        let shared = web::Data::from(Arc::clone(&content));
        let app = move || {
            App::new()
                .app_data(shared.clone())
                .app_data(web::PayloadConfig::new(64 << 20))
                .default_service(web::to(answer))
        };
        let server = HttpServer::new(app).workers(1).worker_max_blocking_threads(128).disable_signals();
        let server = server.tcp_nodelay(true).listen(listener).expect("the site listens").run();
        let handle = server.handle();
        std::thread::spawn(|| actix_web::rt::System::new().block_on(server));
        Self { origin, content, server: handle }
    }

    /// Starts a site that serves the files of a folder.
    pub fn of_folder(root: impl Into<PathBuf>) -> Self {
        let site = Self::start();
        site.serve_folder(root);
        site
    }

    /// Serves the files of a folder, at every path that has nothing else.
    pub fn serve_folder(&self, root: impl Into<PathBuf>) {
        let root = root.into();
        self.otherwise(move |seen| {
            let path = percent_encoding::percent_decode_str(seen.path.split('?').next().unwrap_or_default());
            let mut file = root.join(path.decode_utf8_lossy().trim_start_matches('/'));
            if file.is_dir() {
                file.push("index.html");
            }
            let content_type = match file.extension().and_then(|extension| extension.to_str()) {
                Some("html" | "htm") => "text/html",
                Some("xml") => "application/xml",
                Some("txt") => "text/plain",
                _ => "application/octet-stream",
            };
            std::fs::read(file).map_or(Reply::status(404), |body| Reply::ok(content_type, body))
        });
    }

    /// The URL of `path`, which starts with a slash or is empty.
    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }

    /// Serves an [`article`] at `path`.
    pub fn page(&self, path: &str, title: &str, text: &str) -> &Self {
        self.serve(path, Reply::html(article(title, text)))
    }

    /// Serves `reply` at `path`, in place of anything before.
    pub fn serve(&self, path: &str, reply: Reply) -> &Self {
        self.handle(path, move |_| reply.clone())
    }

    /// Lets `handler`, which may block, answer for `path`.
    pub fn handle(&self, path: &str, handler: impl Fn(&Seen) -> Reply + Send + Sync + 'static) -> &Self {
        self.content.lock().unwrap().by_path.insert(path.to_owned(), Arc::new(handler));
        self
    }

    /// Lets `handler` answer for all other paths.
    pub fn otherwise(&self, handler: impl Fn(&Seen) -> Reply + Send + Sync + 'static) -> &Self {
        self.content.lock().unwrap().otherwise = Some(Arc::new(handler));
        self
    }

    /// Every request so far, oldest first.
    pub fn requests(&self) -> Vec<Seen> {
        self.content.lock().unwrap().seen.clone()
    }

    /// How often `path` has been asked for.
    pub fn hits(&self, path: &str) -> usize {
        self.content.lock().unwrap().seen.iter().filter(|seen| seen.path == path).count()
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        // The order to stop is sent at once; the future only reports when it is done.
        drop(self.server.stop(false));
    }
}

async fn answer(request: HttpRequest, body: web::Bytes, content: web::Data<Mutex<Content>>) -> HttpResponse {
    let headers = request.headers().iter();
    let seen = Seen {
        method: request.method().to_string(),
        path: request.uri().to_string(),
        headers: headers
            .map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into()))
            .collect(),
        body: body.into(),
        at: Instant::now(),
    };
    let handler = {
        let mut content = content.lock().unwrap();
        content.seen.push(seen.clone());
        content.by_path.get(&seen.path).or(content.otherwise.as_ref()).cloned()
    };
    let reply = match handler {
        Some(handler) => web::block(move || handler(&seen)).await.unwrap_or(Reply::status(500)),
        None => Reply::status(404),
    };
    let mut response = HttpResponse::build(StatusCode::from_u16(reply.status).expect("a valid status"));
    for header in reply.headers {
        response.append_header(header);
    }
    response.body(reply.body)
}
