//! A real nginx, running the files of `deploy/nginx`.

use std::{
    fs,
    io::{Read, Write},
    net::TcpStream,
    path::Path,
};

use tempfile::TempDir;
use wuzzy_testkit::{PATIENCE, Running, free_port, repository, tools, wait_until};

pub struct Nginx {
    /// Such as `http://127.0.0.1:8080`.
    pub public: String,
    pub admin: String,
    process: Option<Running>,
    folder: TempDir,
}

impl Nginx {
    /// Chooses the origins, which the API must be told before it starts.
    pub fn plan() -> Self {
        let folder = TempDir::new().expect("a temporary folder");
        let [public, admin] = [(); 2].map(|()| format!("http://127.0.0.1:{}", free_port()));
        Self { public, admin, process: None, folder }
    }

    /// Where `wuzzy-cli site` is to write, and where the logs go.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Fills in the templates as the image's entry point does, and serves them in front of `backend`.
    pub fn start(&mut self, backend: &str) {
        let folder = self.folder().to_string_lossy().into_owned();
        let install = |source: &str, name: &str, origin: &str| {
            let text =
                fs::read_to_string(repository("deploy/nginx").join(source)).expect("it is in the repository");
            let text = text
                .replace("${WUZZY_BACKEND}", backend.trim_start_matches("http://"))
                .replace("${WUZZY_LISTEN}", origin.trim_start_matches("http://"))
                .replace("${WUZZY_SITES}", &folder)
                .replace("/var/log/nginx", &folder);
            fs::write(self.folder().join(name), text).expect("the folder is writable");
        };
        fs::create_dir(self.folder().join("wuzzy")).expect("the folder is writable");
        install("site.conf", "wuzzy/site.conf", "");
        install("headers.conf", "wuzzy/headers.conf", "");
        install("public.conf.template", "public.conf", &self.public);
        install("admin.conf.template", "admin.conf", &self.admin);
        let scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path {folder}/{kind};"));
        // One process, which stays whoever started it. Only root heeds `user`, and its default may not exist.
        let main = format!(
            "daemon off; master_process off; user root;
             pid {folder}/pid; lock_file {folder}/lock; error_log stderr; events {{}}
             http {{ access_log off; {} include public.conf; include admin.conf; }}",
            scratch.join(" ")
        );
        fs::write(self.folder().join("nginx.conf"), main).expect("the folder is writable");

        let mut nginx = tools::command(&tools::conda("nginx", &["nginx >=1.28,<2"]), "nginx");
        let mut process = Running::start(nginx.args([
            "-e",
            "stderr",
            "-p",
            &folder,
            "-c",
            &format!("{folder}/nginx.conf"),
        ]));
        wait_until("nginx to listen", || {
            assert!(process.is_running(), "nginx stopped: {}", process.stderr());
            TcpStream::connect(self.admin.trim_start_matches("http://")).is_ok()
        });
        self.process = Some(process);
    }

    /// All that it has logged.
    pub fn logs(&self) -> String {
        let files = ["access.log", "error.log"]
            .map(|name| fs::read_to_string(self.folder().join(name)).expect("a log"));
        files.concat() + &self.process.as_ref().map(Running::stderr).unwrap_or_default()
    }
}

/// The status of a GET whose target is sent exactly as written, which HTTP clients would tidy first.
pub fn raw_status(origin: &str, target: &str, header: &str) -> u16 {
    let address = origin.trim_start_matches("http://");
    let mut stream = TcpStream::connect(address).expect("the origin listens");
    stream.set_read_timeout(Some(PATIENCE)).expect("a timeout");
    let request =
        format!("GET {target} HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n{header}\r\n\r\n");
    stream.write_all(request.as_bytes()).expect("the request is sent");
    let mut start = [0; "HTTP/1.1 200".len()];
    stream.read_exact(&mut start).expect("an answer");
    String::from_utf8_lossy(&start[start.len() - 3..]).parse().expect("a status")
}
