//! Who holds which role.

use std::collections::{BTreeMap, BTreeSet};

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::{Account, Handled, refuse};

/// The registry keeps a copy for every nest, so this bounds its memory too.
const MAX_GRANTS: usize = 100;
const MAX_ROLE_BYTES: usize = 64;

/// A table of roles, whose JSON is `{"roles": {role: {account: true}}}`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Roles {
    roles: BTreeMap<String, BTreeMap<Account, bool>>,
}

/// The body of `Update-Roles`.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase", deny_unknown_fields)]
pub(crate) struct RoleChanges {
    #[serde(default, deserialize_with = "lua_table")]
    grant: RolesByAccount,
    #[serde(default, deserialize_with = "lua_table")]
    revoke: RolesByAccount,
}

type RolesByAccount = BTreeMap<Account, BTreeSet<String>>;

/// Lua writes an empty table as `[]`.
fn lua_table<'de, D: Deserializer<'de>>(deserializer: D) -> Result<RolesByAccount, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::Array(list) if list.is_empty() => Ok(RolesByAccount::new()),
        table => serde_json::from_value(table).map_err(D::Error::custom),
    }
}

impl Roles {
    /// Whether `account` holds `role`.
    pub fn holds(&self, account: &Account, role: &str) -> bool {
        self.roles.get(role).is_some_and(|holders| holders.contains_key(account))
    }

    /// Whether `account` holds any role.
    pub fn includes(&self, account: &Account) -> bool {
        self.roles.values().any(|holders| holders.contains_key(account))
    }

    /// A table with one role.
    pub fn single<'a>(role: &str, holders: impl IntoIterator<Item = &'a Account>) -> Self {
        let mut table = Self::default();
        holders.into_iter().for_each(|holder| table.grant(holder, role));
        table
    }

    /// The grants of both tables.
    pub(crate) fn union(&self, other: &Self) -> Self {
        let mut table = self.clone();
        for (role, holders) in &other.roles {
            holders.keys().for_each(|holder| table.grant(holder, role));
        }
        table
    }

    /// The table after all of the grants, and then all of the revocations.
    pub(crate) fn changed(&self, changes: &RoleChanges) -> Handled<Self> {
        let mut table = self.clone();
        for (account, roles) in &changes.grant {
            roles.iter().for_each(|role| table.grant(account, role));
        }
        for (account, roles) in &changes.revoke {
            for role in roles {
                table.roles.entry(role.clone()).or_default().remove(account);
            }
        }
        table.roles.retain(|_, holders| !holders.is_empty());
        table.checked()
    }

    /// The table, if it is within the limits.
    pub(crate) fn checked(self) -> Handled<Self> {
        if self.roles.keys().any(|role| !(1..=MAX_ROLE_BYTES).contains(&role.len())) {
            refuse!("A role's name takes 1 to {MAX_ROLE_BYTES} bytes");
        }
        if self.roles.values().map(BTreeMap::len).sum::<usize>() > MAX_GRANTS {
            refuse!("A process keeps at most {MAX_GRANTS} grants; revoke some first");
        }
        Ok(self)
    }

    fn grant(&mut self, account: &Account, role: &str) {
        self.roles.entry(role.to_owned()).or_default().insert(account.clone(), true);
    }
}

/// Anything but an object counts as empty, for the same reason as in [`lua_table`].
impl<'de> Deserialize<'de> for Roles {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut table = Self::default();
        for (role, holders) in Value::deserialize(deserializer)?["roles"].as_object().into_iter().flatten() {
            for (holder, _) in holders.as_object().into_iter().flatten().filter(|(_, held)| **held == true) {
                table.grant(&holder.parse().map_err(D::Error::custom)?, role);
            }
        }
        table.checked().map_err(|refusal| D::Error::custom(refusal.reason()))
    }
}
