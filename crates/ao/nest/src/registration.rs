//! The nest's dealings with its registry.

use wuzzy_ao_process::protocol::{Failure, Registration, RegistrationStatus};
use wuzzy_ao_process::{Account, Context, Handled, Message, Outgoing, Refusal, refuse};

const MAX_CODE_BYTES: usize = 256;

#[derive(Default)]
pub(crate) struct Membership {
    pub(crate) registry: Option<Account>,
    pub(crate) status: RegistrationStatus,
    code: Option<String>,
}

impl Membership {
    pub(crate) fn link(&mut self, registry: Option<Account>) {
        if registry.is_some() && registry != self.registry {
            (self.registry, self.status) = (registry, RegistrationStatus::Unregistered);
        }
    }

    pub(crate) fn register(&mut self, message: &Message, cx: &mut Context) -> Handled {
        let code = message.tag("Registration-Code").map(str::to_owned).or_else(|| self.code.clone());
        if code.as_ref().is_some_and(|code| code.len() > MAX_CODE_BYTES) {
            refuse!("A Registration-Code takes at most {MAX_CODE_BYTES} bytes");
        }
        let request = Outgoing::new("Register-Nest").maybe("Registration-Code", code.as_ref());
        cx.send(self.registry()?, request.json(&registration(cx)));
        (self.code, self.status) = (code, RegistrationStatus::Pending);
        Ok(())
    }

    pub(crate) fn unregister(&mut self, cx: &mut Context) -> Handled {
        cx.send(self.registry()?, Outgoing::new("Unregister"));
        self.status = RegistrationStatus::Unregistered;
        Ok(())
    }

    /// Takes the registry's answer to `Register-Nest`, or its notice of removal.
    pub(crate) fn hear(&mut self, message: &Message, cx: &Context) -> Handled {
        cx.require_peer(self.registry.as_ref())?;
        match message.refusal() {
            None if message.action() == "Nest-Unregistered" => self.status = RegistrationStatus::Unregistered,
            None => self.status = RegistrationStatus::Registered,
            // The answer to an earlier try can arrive after a later one has succeeded.
            Some(_) if self.status == RegistrationStatus::Registered => {}
            Some(reason) => {
                self.status = RegistrationStatus::Refused { reason: Failure::transient(reason).reason }
            }
        }
        Ok(())
    }

    pub(crate) fn update(&self, cx: &mut Context) {
        let is_listed = matches!(self.status, RegistrationStatus::Pending | RegistrationStatus::Registered);
        if let Some(registry) = self.registry.as_ref().filter(|_| is_listed) {
            cx.send(registry, Outgoing::new("Update-Registration").json(&registration(cx)));
        }
    }

    fn registry(&self) -> Handled<&Account> {
        let missing =
            || Refusal::because("This nest has no registry; send Configure with a Nest-Registry tag");
        self.registry.as_ref().ok_or_else(missing)
    }
}

fn registration(cx: &Context) -> Registration {
    Registration { owner: cx.owner().clone(), acl: cx.granted_roles().clone() }
}
