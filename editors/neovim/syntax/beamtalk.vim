if exists("b:current_syntax")
  finish
endif

syntax keyword beamtalkConstant nil true false
syntax match beamtalkSelf /\<\%(self\|super\)\>/
syntax match beamtalkField /\<self\.\h\w*/ contains=beamtalkSelf
syntax match beamtalkClass /\<\%(\l\w*@\)\=\u\w*/
syntax match beamtalkKeyword /\<\h\w*:[=:]\@!/
syntax match beamtalkParameter /\%(\w\|:\)\@1<!:\h\w*/
syntax match beamtalkDeclaration /\<subclass:\|^\s*\zs\%(state\|field\|classState\):/
syntax match beamtalkModifier /^\s*\zs\%(\%(class\|abstract\|sealed\|typed\|internal\)\s\+\)\+\%(=>\|->\)\@!/
syntax match beamtalkDirective /\w\@1<!@\%(expect\|primitive\|intrinsic\)\>/
syntax match beamtalkOperator /:=\|=>\|->\|::\|\^/
syntax match beamtalkNumber /\<\d\+\%(r\w\+\|\%(\.\d\+\)\=\%([eE][-+]\=\d\+\)\=\)/
syntax match beamtalkSymbol /#\%('[^']*'\|\h[[:alnum:]_:]*\|[-+*/%<>=~&|?,\\]\+\)/
syntax match beamtalkCharacter /\$\%(\\.\|.\)/

syntax region beamtalkString start=/"/ skip=/""/ end=/"/ contains=beamtalkEscape,beamtalkInterpolation
syntax match beamtalkEscape /""\|\\[{}ntr\\]/ contained
syntax region beamtalkInterpolation matchgroup=beamtalkEscape start=/{/ end=/}/ contained contains=TOP
syntax region beamtalkBraces start=/{/ end=/}/ transparent

syntax match beamtalkComment "//.*" contains=@Spell
syntax match beamtalkDoc "////\@!.*" contains=@Spell
syntax region beamtalkComment start="/\*" end="\*/" contains=@Spell
syntax sync fromstart

highlight default link beamtalkConstant Constant
highlight default link beamtalkSelf Special
highlight default link beamtalkField Identifier
highlight default link beamtalkClass Type
highlight default link beamtalkKeyword Function
highlight default link beamtalkParameter Identifier
highlight default link beamtalkDeclaration Keyword
highlight default link beamtalkModifier StorageClass
highlight default link beamtalkDirective PreProc
highlight default link beamtalkOperator Operator
highlight default link beamtalkNumber Number
highlight default link beamtalkSymbol Constant
highlight default link beamtalkCharacter Character
highlight default link beamtalkString String
highlight default link beamtalkEscape SpecialChar
highlight default link beamtalkComment Comment
highlight default link beamtalkDoc SpecialComment

let b:current_syntax = "beamtalk"
