use std::{io, net::TcpListener};

use actix_web::{App, HttpServer, dev::Server, middleware::from_fn, web};

use crate::traffic;

/// After SIGTERM, requests in flight get this long. It outlasts the wait for a settlement.
const SHUTDOWN_SECONDS: u64 = 100;

/// Serves what `mount` configures, until SIGTERM or SIGINT. Await the result to run it.
pub fn serve(
    listener: TcpListener,
    mount: impl Fn(&mut web::ServiceConfig) + Clone + Send + 'static,
) -> io::Result<Server> {
    let server = HttpServer::new(move || App::new().wrap(from_fn(traffic::observe)).configure(&mount));
    // Otherwise a client that goes away is not noticed until its answer is written.
    let server = server.h1_allow_half_closed(false);
    Ok(server.tcp_nodelay(true).shutdown_timeout(SHUTDOWN_SECONDS).listen(listener)?.run())
}
