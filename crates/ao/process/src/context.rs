//! What a handler knows beside its message, and where its own messages go.

use crate::{Account, Handled, Outgoing, Refusal, Roles};

/// The reason that a sender without the role is given.
pub const PERMISSION_DENIED: &str = "Permission Denied";

/// The process's identity and roles, the current message's sender and time, and the outbox.
#[derive(Debug, Default)]
pub struct Context {
    pub(crate) id: Account,
    pub(crate) owner: Account,
    pub(crate) authorities: Vec<Account>,
    pub(crate) roles: Roles,
    pub(crate) delegated: Roles,
    pub(crate) now: u64,
    pub(crate) sender: Account,
    pub(crate) action: String,
    /// The current message's `Reference`, which aos matches replies by.
    pub(crate) reference: Option<String>,
    pub(crate) outbox: Vec<(Option<Account>, Outgoing)>,
}

impl Context {
    /// This process.
    pub fn id(&self) -> &Account {
        &self.id
    }

    /// Who spawned it.
    pub fn owner(&self) -> &Account {
        &self.owner
    }

    /// Who sent the current message: its signer, or the process that an authority pushed it for.
    pub fn sender(&self) -> &Account {
        &self.sender
    }

    /// The time of the latest message, in milliseconds since 1970. It never goes back.
    pub fn now(&self) -> u64 {
        self.now
    }

    /// The roles that were granted by `Update-Roles`.
    pub fn granted_roles(&self) -> &Roles {
        &self.roles
    }

    /// Every role in force, granted or delegated.
    pub fn roles(&self) -> Roles {
        self.roles.union(&self.delegated)
    }

    /// Replaces the roles that the process hands out by itself. Granted roles are not touched.
    pub fn delegate(&mut self, roles: Roles) {
        self.delegated = roles;
    }

    /// Lets through the owner, the process itself, an `admin`, or a holder of the role named like the action.
    pub fn require_role(&self) -> Handled {
        self.require(&self.action)
    }

    /// Lets through the owner, the process itself, an `admin`, or a holder of `role`.
    pub fn require(&self, role: &str) -> Handled {
        let sender = &self.sender;
        let holds = |role| self.roles.holds(sender, role) || self.delegated.holds(sender, role);
        permit(*sender == self.owner || *sender == self.id || holds("admin") || holds(role))
    }

    /// Lets through only `peer`, such as the process's own queue.
    pub fn require_peer(&self, peer: Option<&Account>) -> Handled {
        permit(peer == Some(&self.sender))
    }

    /// Lets through only the node that runs the process: an authority, for itself or for this process.
    pub fn require_node(&self) -> Handled {
        permit(self.sender == self.id || self.authorities.contains(&self.sender))
    }

    /// Sends a message.
    pub fn send(&mut self, target: &Account, message: Outgoing) {
        self.outbox.push((Some(target.clone()), message));
    }

    /// Answers the sender.
    pub fn reply(&mut self, message: Outgoing) -> Handled {
        self.outbox.push((Some(self.sender.clone()), message.maybe("X-Reference", self.reference.as_ref())));
        Ok(())
    }

    /// A message called `<Action>-Response`, after the current one.
    pub fn response(&self) -> Outgoing {
        Outgoing::new(&format!("{}-Response", self.action))
    }
}

fn permit(allowed: bool) -> Handled {
    if allowed { Ok(()) } else { Err(Refusal::because(PERMISSION_DENIED)) }
}
