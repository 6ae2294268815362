vim.filetype.add({ extension = { bt = "beamtalk", btscript = "beamtalk" } })
