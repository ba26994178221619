//! Messages to processes, through a messenger unit, and their results, from a compute unit.

use std::thread::sleep;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use wuzzy_ao_process::{Message, Outgoing};
use wuzzy_arweave::{Endpoint, HttpError, Id, Item, Tag, Wallet};
use wuzzy_settings::{SettingError, Vars};

use crate::{Error, config};

/// How long a message may take to pass from one process to the next.
const PATIENCE: Duration = Duration::from_secs(120);
/// A compute unit may not know of a message, or a new process, for a moment after it is scheduled.
const RESULT_PAUSES_SECONDS: [u64; 3] = [1, 3, 9];
/// After each 429. A compute unit counts requests over a minute and names no time to wait, so the last outlasts that.
const RATE_LIMIT_PAUSES_SECONDS: [u64; 7] = [1, 2, 4, 8, 16, 32, 64];
/// Processes repeat this in `X-Reference`, which tells their reply from their other messages.
const REFERENCE: &str = "wuzzy";
/// Who a dry run claims to come from. Nothing signs it.
const NOBODY: &str = "anonymous";

/// Reads processes by dry run, which needs no wallet and leaves no trace.
#[derive(Clone, Debug)]
pub struct Reader {
    compute: Endpoint,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Evaluation {
    #[serde(default)]
    messages: Vec<Message>,
    #[serde(default, alias = "error")]
    error: Value,
}

impl Reader {
    /// The compute unit at `AO_CU_URL`.
    pub fn from_vars(vars: &Vars) -> Result<Self, SettingError> {
        Ok(Self { compute: Endpoint::new(config::url(vars, "AO_CU_URL", "an AO compute unit")?) })
    }

    /// What `process` would reply to `message`.
    pub fn dry_run(&self, process: &Id, message: Outgoing) -> Result<Message, Error> {
        let Outgoing { tags, data } = message.tag("Reference", REFERENCE);
        let body = json!({"Id": "dry-run", "Owner": NOBODY, "Anchor": "0", "Target": process, "Tags": tags, "Data": data});
        match wait_out_rate_limit(|| self.compute.post_json(&format!("/dry-run?process-id={process}"), &body))
        {
            Err(error @ HttpError::Status { status: 400 | 404, .. }) => Err(Error::Other(format!(
                "cannot read the process {process} ({error}); check its id and AO_CU_URL"
            ))),
            evaluation => reply_in(evaluation?, process, &tags),
        }
    }

    /// The JSON that `process` answers a read-only action with.
    pub fn view<T: DeserializeOwned>(&self, process: &Id, action: &str) -> Result<T, Error> {
        body_of(&self.dry_run(process, Outgoing::new(action))?, process)
    }

    /// Why a new process refused its spawn tags. Not every compute unit has a result for a spawn.
    pub(crate) fn spawn_refusal(&self, process: &Id) -> Option<String> {
        let spawn: Evaluation =
            self.compute.get_json(&format!("/result/{process}?process-id={process}")).ok()?;
        spawn.messages.iter().find_map(Message::refusal).map(str::to_owned)
    }

    fn result(&self, process: &Id, message: &Id) -> Result<Evaluation, Error> {
        let mut pauses = RESULT_PAUSES_SECONDS.into_iter();
        loop {
            let result = || self.compute.get_json(&format!("/result/{message}?process-id={process}"));
            match (wait_out_rate_limit(result), pauses.next()) {
                (Ok(evaluation), _) => return Ok(evaluation),
                (Err(HttpError::Status { status, .. }), Some(seconds)) if status != 429 => {
                    sleep(Duration::from_secs(seconds))
                }
                (Err(error), _) => return Err(Error::Unconfirmed { message: message.clone(), cause: error }),
            }
        }
    }
}

/// Signs messages with a wallet, and sends them.
#[derive(Debug)]
pub struct Client {
    /// For what needs no signature.
    pub reader: Reader,
    pub(crate) messenger: Endpoint,
    pub(crate) wallet: Wallet,
}

impl Client {
    /// Reads `ARWEAVE_WALLET`, `AO_MU_URL` and `AO_CU_URL`.
    pub fn from_vars(vars: &Vars) -> Result<Self, SettingError> {
        Ok(Self {
            wallet: config::wallet(vars)?,
            messenger: Endpoint::new(config::url(vars, "AO_MU_URL", "an AO messenger unit")?),
            reader: Reader::from_vars(vars)?,
        })
    }

    /// The wallet's address.
    pub fn address(&self) -> Id {
        self.wallet.address()
    }

    /// Sends `message` for good, and returns the reply. An error reply is [`Error::Refused`].
    pub fn send(&self, process: &Id, message: Outgoing) -> Result<Message, Error> {
        let Outgoing { tags, data } = message.tag("Reference", REFERENCE);
        let item = Item::sign(&self.wallet, Some(process), &tags, data.as_bytes())?;
        wait_out_rate_limit(|| self.messenger.post_item("/", &item))?;
        reply_in(self.reader.result(process, &item.id())?, process, &tags)
    }
}

fn wait_out_rate_limit<T>(request: impl Fn() -> Result<T, HttpError>) -> Result<T, HttpError> {
    for seconds in RATE_LIMIT_PAUSES_SECONDS {
        match request() {
            Err(HttpError::Status { status: 429, .. }) => sleep(Duration::from_secs(seconds)),
            outcome => return outcome,
        }
    }
    request()
}

fn reply_in(evaluation: Evaluation, process: &Id, request: &[Tag]) -> Result<Message, Error> {
    let action = Tag::find(request, "Action").unwrap_or("The message").to_owned();
    if !evaluation.error.is_null() && evaluation.error != "" {
        return Err(Error::Refused {
            action,
            reason: format!("the compute unit reports {}", evaluation.error),
        });
    }
    // One that the user gave comes before ours.
    let reference = Tag::find(request, "Reference");
    let reply = evaluation.messages.into_iter().find(|message| message.tag("X-Reference") == reference);
    let reply = reply.ok_or_else(|| {
        Error::Other(format!("{process} gave no reply to {action}; check that it is a Wuzzy process"))
    })?;
    match reply.refusal() {
        Some(reason) => Err(Error::Refused { action, reason: reason.to_owned() }),
        None => Ok(reply),
    }
}

pub(crate) fn body_of<T: DeserializeOwned>(reply: &Message, process: &Id) -> Result<T, Error> {
    let wrong_kind = |_| {
        Error::Other(format!(
            "{process} gave an unexpected {}; check that it is the right kind of process",
            reply.action()
        ))
    };
    reply.json().map_err(wrong_kind)
}

/// Asks until `check` gives a value, or until messages between processes have had time enough.
pub(crate) fn wait_for<T>(mut check: impl FnMut() -> Result<Option<T>, Error>) -> Result<Option<T>, Error> {
    let began = Instant::now();
    loop {
        let found = check()?;
        if found.is_some() || began.elapsed() > PATIENCE {
            return Ok(found);
        }
        sleep((began.elapsed() / 4).max(Duration::from_millis(100)));
    }
}
