return {
  cmd = { "beamtalk", "lsp" },
  filetypes = { "beamtalk" },
  root_markers = { "beamtalk.toml", "rebar.config" },
  -- What the code lenses do.
  commands = {
    ["beamtalk.showSenders"] = function(command)
      local at = command.arguments[2]
      vim.api.nvim_win_set_cursor(0, { at.line + 1, at.character })
      vim.lsp.buf.references({ includeDeclaration = false })
    end,
    ["beamtalk.runTest"] = function(command)
      local test = command.arguments[1]
      vim.cmd.update()
      vim.cmd.new()
      vim.fn.jobstart(test.command, { cwd = test.cwd, env = test.env, term = true })
    end,
  },
}
