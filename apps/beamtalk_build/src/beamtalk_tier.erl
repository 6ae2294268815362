%% @doc Loads a source's code, in the tier that the compiler chose, into a module from the pool.
-module(beamtalk_tier).

-export([with_loaded/3]).

%% @doc `Use' is given the manifest with the module's name in it.
-spec with_loaded(cerl:c_module() | none, Manifest :: map(), Use :: fun((Manifest :: map()) -> Result)) ->
    {ok, Result} | {error, beamtalk_diagnostic:t()}.
with_loaded(none, Manifest, Use) ->
    {ok, Use(Manifest)};
with_loaded(Forms, #{file := File, tier := Tier} = Manifest, Use) ->
    beamtalk_beam:load_compiler(),
    beamtalk_code:with_loaded(Forms, fun(Named) -> beamtalk_beam:from_core(Named, File, Tier) end, fun(Module) ->
        logger:debug("Compiled ~ts into ~ts", [File, Module], #{domain => [beamtalk, compiler]}),
        Use(Manifest#{module := Module})
    end).
