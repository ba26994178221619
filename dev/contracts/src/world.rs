//! What one scenario has set up and seen. Peers start when a step first asks for them.

use std::{any::Any, cell::OnceCell, fmt};

use wuzzy_testkit::{Answer, Chain, Run, Server, Site, Wuzzy};

#[derive(Default, cucumber::World)]
pub struct World {
    /// The last command that a step ran.
    pub run: Run,
    /// The last HTTP response that a step got.
    pub answer: Answer,
    // Dropped in this order, so programs stop before the peers that they use.
    states: Vec<Box<dyn Any>>,
    pub api: OnceCell<Server>,
    pub wuzzy: OnceCell<Wuzzy>,
    pub chain: OnceCell<Chain>,
    pub site: OnceCell<Site>,
}

impl World {
    pub fn wuzzy(&self) -> &Wuzzy {
        self.wuzzy.get_or_init(Wuzzy::new)
    }

    /// Changes a setting. A running API is stopped, so that the next use starts one that has it.
    pub fn set(&mut self, name: &str, value: impl Into<String>) -> &mut Self {
        self.reconfigure().set(name, value);
        self
    }

    pub fn site(&self) -> &Site {
        self.site.get_or_init(Site::start)
    }

    pub fn api(&self) -> &Server {
        self.api.get_or_init(|| self.wuzzy().api())
    }

    /// State that only one area's steps know of.
    pub fn state<T: Any + Default>(&mut self) -> &mut T {
        if !self.states.iter().any(|state| state.is::<T>()) {
            self.states.push(Box::new(T::default()));
        }
        self.states.iter_mut().find_map(|state| state.downcast_mut()).expect("it was just added")
    }

    /// `text`, with the origin of the scenario's site in place of `{site}`.
    pub fn fill(&self, text: &str) -> String {
        if text.contains("{site}") { text.replace("{site}", &self.site().url("")) } else { text.to_owned() }
    }

    fn reconfigure(&mut self) -> &mut Wuzzy {
        self.api.take();
        self.wuzzy();
        self.wuzzy.get_mut().expect("it was just started")
    }
}

impl fmt::Debug for World {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("World")
            .field("run", &self.run)
            .field("answer", &self.answer)
            .finish_non_exhaustive()
    }
}
