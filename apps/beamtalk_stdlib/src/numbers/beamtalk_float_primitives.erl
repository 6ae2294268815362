%% @doc The primitives of Float.
-module(beamtalk_float_primitives).

-compile({no_auto_import, [abs/1, floor/1]}).

-export(['+'/2, '-'/2, '*'/2, '/'/2, '%'/2, '<'/2, '>'/2, '<='/2, '>='/2]).
-export([abs/1, rounded/1, ceiling/1, floor/1, truncated/1, 'roundTo:'/2, 'truncateTo:'/2, asString/1]).
-export([sqrt/1, ln/1, log2/1, log10/1, exp/1, 'raisedTo:'/2]).
-export([sin/1, cos/1, tan/1, asin/1, acos/1, atan/1, 'atan2:'/2, sinh/1, cosh/1, tanh/1]).

%%% Arithmetic

-spec '+'(float(), number()) -> float().
'+'(A, B) -> A + B.

-spec '-'(float(), number()) -> float().
'-'(A, B) -> A - B.

-spec '*'(float(), number()) -> float().
'*'(A, B) -> A * B.

-spec '/'(float(), number()) -> float().
'/'(A, B) -> beamtalk_number:divide(A, B).

-spec '%'(float(), term()) -> no_return().
'%'(_A, _B) -> error(badarith).

%% `erlang:abs/1' keeps the sign of a negative zero.
-spec abs(float()) -> float().
abs(X) when X > 0 -> X;
abs(X) -> 0.0 - X.

%%% Order

-spec '<'(float(), term()) -> boolean().
'<'(A, B) -> beamtalk_term_order:'<'(A, B).

-spec '>'(float(), term()) -> boolean().
'>'(A, B) -> beamtalk_term_order:'>'(A, B).

-spec '<='(float(), term()) -> boolean().
'<='(A, B) -> beamtalk_term_order:'<='(A, B).

-spec '>='(float(), term()) -> boolean().
'>='(A, B) -> beamtalk_term_order:'>='(A, B).

%%% Conversion

-spec rounded(float()) -> integer().
rounded(X) -> round(X).

-spec ceiling(float()) -> integer().
ceiling(X) -> ceil(X).

-spec floor(float()) -> integer().
floor(X) -> erlang:floor(X).

-spec truncated(float()) -> integer().
truncated(X) -> trunc(X).

-spec 'roundTo:'(float(), term()) -> number().
'roundTo:'(X, Quantum) -> beamtalk_decimal:multiple(nearest, X, Quantum).

-spec 'truncateTo:'(float(), term()) -> number().
'truncateTo:'(X, Quantum) -> beamtalk_decimal:multiple(toward_zero, X, Quantum).

-spec asString(float()) -> binary().
asString(X) -> beamtalk_decimal:text(X).

%%% Functions

-spec 'raisedTo:'(float(), number()) -> float().
'raisedTo:'(Base, Exponent) when is_number(Exponent) -> math:pow(Base, Exponent);
'raisedTo:'(_Base, _Exponent) -> error(badarith).

-spec 'atan2:'(float(), number()) -> float().
'atan2:'(Y, X) when is_number(X) -> math:atan2(Y, X);
'atan2:'(_Y, _X) -> error(badarith).

-spec sqrt(float()) -> float().
sqrt(X) -> math:sqrt(X).

-spec ln(float()) -> float().
ln(X) -> math:log(X).

-spec log2(float()) -> float().
log2(X) -> math:log2(X).

-spec log10(float()) -> float().
log10(X) -> math:log10(X).

-spec exp(float()) -> float().
exp(X) -> math:exp(X).

-spec sin(float()) -> float().
sin(X) -> math:sin(X).

-spec cos(float()) -> float().
cos(X) -> math:cos(X).

-spec tan(float()) -> float().
tan(X) -> math:tan(X).

-spec asin(float()) -> float().
asin(X) -> math:asin(X).

-spec acos(float()) -> float().
acos(X) -> math:acos(X).

-spec atan(float()) -> float().
atan(X) -> math:atan(X).

-spec sinh(float()) -> float().
sinh(X) -> math:sinh(X).

-spec cosh(float()) -> float().
cosh(X) -> math:cosh(X).

-spec tanh(float()) -> float().
tanh(X) -> math:tanh(X).
