//! Lua.

use crate::check;

#[test]
fn a_table_of_functions_is_the_class_of_their_self() {
    check(
        "
--- a.lua
Socket = {
  new = function(self) local o = {}; setmetatable(o, self); return o end,
  send = function(self) end,
}
Client = {
  open = function(self)
    self.socket = Socket:new() ==> Socket.new
    self:send() ==> Client.send
  end,
  send = function(self) self.socket:send() end, ==> Socket.send
  Reply = { parse = function(self) end },
}
Client.Query = { parse = function(self) end }
Client.Reply:parse() ==> Client.Reply.parse
Client.Query:parse() ==> Client.Query.parse
",
    );
}

#[test]
fn a_module_of_globals_has_them_as_members() {
    check(
        "
--- first.lua
_ENV = module('first')
function encode() end
return _ENV
--- second.lua
module('second')
function encode() end
--- main.lua
require('first').encode() ==> first.lua::encode
require('second').encode() ==> second.lua::encode
",
    );
}

#[test]
fn a_string_method_is_not_guessed_to_be_the_projects() {
    let graph = check(
        "
--- a.lua
local M = {}
function M.find() end
function M.rare() end
function M.run(text)
  text:find('a')
  text:rare() ==> ?M.rare
end
",
    );
    assert_eq!(crate::node(&graph, "M.find").unresolved_calls, 1);
}
