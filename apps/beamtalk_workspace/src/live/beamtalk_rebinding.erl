%% @doc When a class that hides one of the library's comes or goes, makes the running code that names it follow.
-module(beamtalk_rebinding).
-behaviour(beamtalk_commit).

-export([committed/1]).

%% What a commit brings was compiled with its own names in view.
-spec committed(beamtalk_commit:event()) -> ok.
committed(#{defined := Defined, removed := Removed, methods := Put}) ->
    case [beamtalk_class_name:text(Name) || Name <- Defined ++ Removed, beamtalk_namespace:hides(Name)] of
        [] ->
            ok;
        Words ->
            Classes = [beamtalk_class:info(Class) || Class <- beamtalk_class:all() -- Defined],
            lists:foreach(fun beamtalk_recompile:declaration/1, [C || C <- Classes, may_be_stale(C, Words)]),
            Methods = [
                Method
             || #{class := Class} = Method <- beamtalk_method:all(),
                is_stale(Method, Words),
                not lists:member(Class, Defined),
                not lists:member(beamtalk_method_id:from(Method), Put)
            ],
            lists:foreach(fun beamtalk_recompile:method/1, Methods)
    end.

may_be_stale(#{declaration := Text, name := Name, superclass := Superclass} = Class, Words) ->
    Variables = map_get(fields, Class) ++ map_get(class_vars, Class),
    HasCode = lists:any(fun(#{default := Default}) -> element(1, Default) =:= function end, Variables),
    not beamtalk_class:is_library(Name) andalso
        (HasCode andalso written(Words, Text) =/= [] orelse lists:member(beamtalk_class_name:text(Superclass), Words));
may_be_stale(_WithoutSource, _Words) ->
    false.

is_stale(#{module := nil}, _Words) ->
    false;
is_stale(#{origin := Origin, class := Class, source := Source, references := Sites} = Method, Words) ->
    Named = [Name || {Name, _Line} <- Sites],
    HasMoved = fun(Word) ->
        {ok, Meant} = beamtalk_namespace:find_text(Word, beamtalk_recompile:scope(Method)),
        IsGone = fun(Name) -> beamtalk_class_name:text(Name) =:= Word andalso not beamtalk_class:exists(Name) end,
        not lists:member(Meant, Named) orelse lists:any(IsGone, Named)
    end,
    IsTheLibrarys = Origin =:= defined andalso beamtalk_class:is_library(Class),
    not IsTheLibrarys andalso lists:any(HasMoved, written(Words, Source)).

written(Words, Text) ->
    case binary:match(Text, Words) of
        nomatch -> [];
        _ -> [Word || Word <- beamtalk_syntax:class_names(Text), lists:member(Word, Words)]
    end.
