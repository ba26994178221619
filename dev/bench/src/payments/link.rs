//! A loopback port that passes bytes to another as a distant network would. Connecting takes no time.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::{Arc, Mutex, mpsc},
    thread,
    time::{Duration, Instant},
};

/// When bytes last arrived at one end.
type Passed = Arc<Mutex<Instant>>;

/// It lasts until the process ends.
pub struct Link {
    /// What to call in place of the server's origin.
    pub origin: String,
    round_trip: Duration,
    asked: Passed,
    answered: Passed,
}

impl Link {
    pub fn to(origin: &str, round_trip: Duration) -> io::Result<Self> {
        let (listener, server) = (TcpListener::bind("127.0.0.1:0")?, origin.replace("http://", ""));
        let [asked, answered] = [(); 2].map(|()| Arc::new(Mutex::new(Instant::now())));
        let origin = format!("http://{}", listener.local_addr()?);
        let link = Self { origin, round_trip, asked: asked.clone(), answered: answered.clone() };
        thread::spawn(move || -> io::Result<()> {
            loop {
                let (near, far) = (listener.accept()?.0, TcpStream::connect(&server)?);
                carry(near.try_clone()?, far.try_clone()?, round_trip / 2, asked.clone())?;
                carry(far, near, round_trip / 2, answered.clone())?;
            }
        });
        Ok(link)
    }

    /// How long the server took over the last request, without the link's own delay.
    pub fn last_service(&self) -> Duration {
        let [asked, answered] = [&self.asked, &self.answered].map(|at| *at.lock().expect("no holder panics"));
        (answered - asked).saturating_sub(self.round_trip / 2)
    }
}

/// Reading and writing have a thread each, so that bytes which are sent together arrive together.
fn carry(mut from: TcpStream, mut to: TcpStream, delay: Duration, passed: Passed) -> io::Result<()> {
    to.set_nodelay(true)?;
    let (sender, in_flight) = mpsc::channel();
    thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(read @ 1..) = from.read(&mut buffer) {
            sender.send((Instant::now() + delay, buffer[..read].to_vec())).ok();
        }
    });
    thread::spawn(move || {
        for (due, bytes) in in_flight {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            *passed.lock().expect("no holder panics") = Instant::now();
            to.write_all(&bytes)?;
        }
        to.shutdown(Shutdown::Write)
    });
    Ok(())
}
