//! Sites whose pages need JavaScript.

use std::net::{TcpListener, UdpSocket};

use cucumber::{gherkin::Step, given, then};
use wuzzy_testkit::{Reply, repository, tools};

use crate::World;

/// A loopback port that no seed names, so the address guard forbids it.
struct Bystander(TcpListener, UdpSocket);

impl Default for Bystander {
    fn default() -> Self {
        let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        tcp.set_nonblocking(true).and(udp.set_nonblocking(true)).unwrap();
        Self(tcp, udp)
    }
}

/// A Vue app with three pages: `/app/`, `/app/install` and `/app/quotas`.
#[given("a client-rendered app at /app/")]
fn app(world: &mut World) {
    tools::node("web");
    let serve = |path: &str, content_type, file: &str| {
        let body = std::fs::read(repository("dev/peers/web").join(file)).expect("a file of the app");
        world.site().serve(&format!("/app/{path}"), Reply::ok(content_type, body).header("etag", "\"1\""));
    };
    for (route, name) in [("", "home"), ("install", "install"), ("quotas", "quotas")] {
        serve(route, "text/html", "app/index.html");
        serve(&format!("content/{name}.json"), "application/json", &format!("app/content/{name}.json"));
    }
    serve("assets/app.js", "text/javascript", "app/app.js");
    serve("assets/vue.js", "text/javascript", "node_modules/vue/dist/vue.global.prod.js");
    serve(
        "assets/vue-router.js",
        "text/javascript",
        "node_modules/vue-router/dist/vue-router.global.prod.js",
    );
}

/// The script may call `say(words)`, and name the bystander's `{tcp}` and `{udp}` addresses.
#[given(regex = r"^(/\S*) has no text, and runs:$")]
fn scripted(world: &mut World, path: String, step: &Step) {
    let Bystander(tcp, udp) = world.state();
    let [tcp, udp] = [tcp.local_addr(), udp.local_addr()].map(|address| address.unwrap().to_string());
    let script = step.docstring().expect("a script").replace("{tcp}", &tcp).replace("{udp}", &udp);
    let say =
        "const say = words => document.body.append(`${words}. ${'Enough words to be a page. '.repeat(4)}`);";
    world.site().serve(&path, Reply::html(format!("<body><script type=module>{say}{script}</script>")));
}

#[then("nothing reached the bystander")]
fn unreached(world: &mut World) {
    let Bystander(tcp, udp) = world.state();
    assert!(tcp.accept().is_err() && udp.recv(&mut [0]).is_err());
}

#[then(regex = r"^(/\S*) was made by the procedure (\S+)$")]
fn made_by(world: &mut World, path: String, protocol: String) {
    let query = "SELECT protocol FROM documents d JOIN snapshots s ON s.id = d.snapshot_id";
    assert_eq!(super::select(world, &format!("{query} WHERE url = '{}'", world.site().url(&path))), protocol);
}
