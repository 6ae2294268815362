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
    ["beamtalk.runTest"] = function(command, context)
      local uri, selector = unpack(command.arguments)
      local program = vim.lsp.get_client_by_id(context.client_id).config.cmd[1]
      vim.cmd.update()
      vim.cmd.new()
      local only = type(selector) == "string" and { "--only", selector } or {}
      vim.fn.jobstart({ program, "test", vim.uri_to_fname(uri), unpack(only) }, { term = true })
    end,
  },
}
