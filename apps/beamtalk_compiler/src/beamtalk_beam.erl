%% @doc From Core Erlang to BEAM code, by OTP's compiler.
-module(beamtalk_beam).

-export([from_core/3, load_compiler/0]).
-export_type([tier/0]).

%% The compiler chooses it. A draft is made in about half the time, means the same, and runs slower.
-type tier() :: draft | full | debug.

%% The compiler makes much garbage. A process that starts with room for it spends little time collecting.
-define(HEAP_WORDS, 100000).
-define(DRAFT_HEAP_WORDS, 28000).

%% Not `no_ssa_opt': unused variables have to be removed, or the register allocator may give one that branches join in
%% the register of a live one. Nor `no_ssa_opt_bsm': OTP 25 then crashes on a segment that is matched and not used.
%% So the SSA passes are named singly, and one that a later OTP adds only costs time.
-define(OPTIONAL_PASSES_OFF, [
    no_copt, no_bool_opt, no_share_opt, no_recv_opt, no_bsm_opt, no_throw_opt, no_postopt, no_module_opt, deterministic,
    no_ssa_opt_alias, no_ssa_opt_bc_size, no_ssa_opt_bs_create_bin, no_ssa_opt_bs_ensure,
    no_ssa_opt_bsm_shortcut, no_ssa_opt_coalesce_phis, no_ssa_opt_cse, no_ssa_opt_dead,
    no_ssa_opt_deoptimize_update_tuple, no_ssa_opt_destructive_update, no_ssa_opt_element, no_ssa_opt_float,
    no_ssa_opt_get_tuple_element, no_ssa_opt_is_between, no_ssa_opt_merge_blocks, no_ssa_opt_merge_updates,
    no_ssa_opt_ne, no_ssa_opt_no_reuse, no_ssa_opt_ranges, no_ssa_opt_record, no_ssa_opt_redundant_br, no_ssa_opt_sink,
    no_ssa_opt_split_blocks, no_ssa_opt_sw, no_ssa_opt_tail_literals, no_ssa_opt_tail_phis, no_ssa_opt_try,
    no_ssa_opt_tuple_size, no_ssa_opt_type_continue, no_ssa_opt_type_finish, no_ssa_opt_type_start,
    no_ssa_opt_unfold_literals, no_ssa_opt_update_tuple
]).

%% The large modules of OTP's compiler that Core Erlang never comes to.
-define(UNUSED, [
    beam_digraph, beam_disasm, beam_doc, beam_listing, beam_ssa_check, beam_ssa_lint, beam_ssa_pp, cerl_inline,
    core_parse, core_pp, core_scan, rec_env, sys_core_fold_lists, sys_core_inline, sys_coverage, v3_core, v3_kernel_pp
]).

%% @doc Loads OTP's compiler on all cores, which the first compile would do module by module.
-spec load_compiler() -> ok.
load_compiler() ->
    case erlang:module_loaded(beam_asm) orelse application:get_key(compiler, modules) of
        {ok, Modules} -> _ = code:ensure_modules_loaded(Modules -- ?UNUSED), ok;
        _ -> ok
    end.

-spec from_core(cerl:c_module() | none, File :: binary(), tier()) ->
    {ok, binary() | none} | {error, beamtalk_diagnostic:t()}.
from_core(none, _File, _Tier) ->
    {ok, none};
from_core(Forms, File, full) ->
    assemble(Forms, File, [{source, unicode:characters_to_list(File)}, beamtalk_debug_info:option()], ?HEAP_WORDS);
%% Naming the source would cost a trip to the file server, and each call carries its file anyway.
from_core(Forms, File, Quick) when Quick =:= draft; Quick =:= debug ->
    assemble(Forms, File, ?OPTIONAL_PASSES_OFF, ?DRAFT_HEAP_WORDS).

assemble(Forms, File, Extra, HeapWords) ->
    Options = [from_core, binary, return_errors, no_spawn_compiler_process | Extra],
    Before = process_flag(min_heap_size, HeapWords),
    try compile:noenv_forms(with_code_of_blocks(Forms), Options) of
        {ok, _Module, Beam} -> {ok, Beam};
        {error, [{_, [{_, Reporter, Reason} | _]} | _], _} -> {error, refusal(Reporter:format_error(Reason), File)}
    after
        process_flag(min_heap_size, Before)
    end.

%% `'$blocks'/0' names the functions that the module's blocks need. It comes to answer those functions themselves, so
%% that a block can take its code to where this module is not. Those that it names as spare are not compiled.
with_code_of_blocks(Forms) ->
    case lists:partition(fun({Name, _}) -> cerl:var_name(Name) =:= {'$blocks', 0} end, cerl:module_defs(Forms)) of
        {[{Name, Fun}], Others} ->
            {Identity, Needed, Spare} = cerl:concrete(cerl:fold_literal(cerl:fun_body(Fun))),
            [IsNeeded, IsSpare] = lists:map(fun is_among/1, [Needed, Spare]),
            Code = {cerl:module_name(Forms), [Definition || {Each, _} = Definition <- Others, IsNeeded(Each)]},
            Carried = cerl:c_fun([], cerl:abstract({Identity, term_to_binary(Code, [{compressed, 1}])})),
            Exports = [Each || Each <- cerl:module_exports(Forms), not IsSpare(Each)],
            Compiled = [Definition || {Each, _} = Definition <- Others, not IsSpare(Each)],
            cerl:update_c_module(
                Forms, cerl:module_name(Forms), Exports, cerl:module_attrs(Forms), [{Name, Carried} | Compiled]
            );
        {[], _} ->
            Forms
    end.

is_among(Names) ->
    Set = maps:from_keys(Names, true),
    fun(Function) -> is_map_key(cerl:fname_id(Function), Set) end.

refusal(Cause, File) ->
    Message = ["The Erlang compiler refused this code: ", string:trim(Cause)],
    beamtalk_diagnostic:new(error, internal, {File, <<>>, 1, 1}, Message).
