//! Messages, roles and the module ABI shared by Wuzzy's AO processes.
