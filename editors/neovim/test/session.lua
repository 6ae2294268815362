-- Edits a copy of an example package with Neovim's own client. Run by editors/check, in that copy.

local PATIENCE_MS = 60000

local function await(what, condition)
  assert(vim.wait(PATIENCE_MS, condition, 10), "waited in vain for " .. what)
end

local function same(expected, found)
  assert(vim.deep_equal(expected, found), vim.inspect({ expected = expected, found = found }))
end

local function go_to(text)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search("\\V" .. text, "c") > 0, text .. " is not in the buffer")
end

local function ask(method, more)
  local params = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, "utf-16"), more or {})
  local answer = vim.lsp.get_clients()[1]:request_sync(method, params, PATIENCE_MS, 0)
  assert(answer and not answer.err, vim.inspect(answer))
  return answer.result
end

local function codes()
  return vim.tbl_map(function(each) return each.code end, vim.diagnostic.get(0))
end

local function syntax_at(text)
  go_to(text)
  return vim.fn.synIDattr(vim.fn.synID(vim.fn.line("."), vim.fn.col("."), 1), "name")
end

vim.cmd("filetype plugin on | syntax on")
vim.lsp.enable("beamtalk")
vim.fn.writefile({
  "Object subclass: Tour",
  '  class plan => ^"🚲 é" ++ (RoadMap new join: "a" to: "b" miles: 1) printString',
  '  class quote => $" printString',
}, "src/Tour.bt")
vim.cmd.edit("src/Tour.bt")
same({ "beamtalk", "// %s" }, { vim.bo.filetype, vim.bo.commentstring })
same({ "beamtalkKeyword", "beamtalkString", "beamtalkCharacter" }, vim.tbl_map(syntax_at, { "miles:", "é", '$"' }))

await("the linter", function() return vim.deep_equal(codes(), { "final_return" }) end)
go_to("^")
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title == "Remove the ^" end })
await("its fix", function() return #codes() == 0 end)

go_to("miles:")
assert(ask("textDocument/hover").contents.value:find("Defined in RoadMap"))
assert(vim.endswith(ask("textDocument/definition")[1].uri, "/src/RoadMap.bt"))
go_to("RoadMap")
assert(vim.iter(ask("textDocument/references", { context = { includeDeclaration = false } })):any(function(place)
  return vim.endswith(place.uri, "/src/Main.bt")
end))
go_to("join:")
assert(vim.iter(ask("textDocument/completion")):any(function(item) return item.label == "join:to:miles:" end))

go_to("to:")
vim.lsp.util.apply_workspace_edit(ask("textDocument/rename", { newName = "connect:with:length:" }), "utf-16")
vim.lsp.buf.format({ timeout_ms = PATIENCE_MS })
go_to("length: 1")
vim.cmd.wall()
local test_file = { uri = vim.uri_from_fname(vim.fn.fnamemodify(vim.fn.glob("test/*Test.bt", true, true)[1], ":p")) }
local lenses = vim.iter(ask("textDocument/codeLens", { textDocument = test_file }))
local run = lenses:find(function(lens) return lens.command.title == "run tests" end).command.arguments[1]
for _, command in ipairs({ { "beamtalk", "test" }, run.command }) do
  local tests = vim.system(command, { text = true, cwd = run.cwd }):wait()
  assert(tests.code == 0, tests.stdout .. tests.stderr)
end
same(0, vim.system({ "beamtalk", "fmt", "--check", "src/Tour.bt" }):wait().code)

vim.lsp.get_clients()[1]:stop()
await("the server's end", function() return #vim.lsp.get_clients() == 0 end)
print("The Neovim session passed\n")
