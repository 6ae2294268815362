%% @doc The methods that the library had in its first release. A program's extension wins over every other.
-module(beamtalk_first_methods).

-export([has/2]).

-spec has(beamtalk_class_table:key(), Selector :: atom()) -> boolean().
has(Key, Selector) -> lists:member(Selector, selectors(Key)).

%% Never add to these: some program may have an extension with the selector already.
selectors('Actor') ->
    [delegate, displayString, initialize, isAlive, isRegistered, kill, monitor, 'onExit:', pid, printString,
     'registerAs:', registeredName, stop, 'terminate:', unregister, 'withTimeout:'];
selectors('Actor class') ->
    [allRegistered, isSupervisor, 'named:', new, 'new:', spawn, 'spawnAs:', 'spawnWith:', 'spawnWith:as:',
     supervisionPolicy, supervisionSpec];
selectors('ActorSpawned') -> [actorClass, pid, 'withActorClass:', 'withPid:'];
selectors('ActorSpawned class') -> ['actorClass:pid:'];
selectors('ActorStopped') -> [actorClass, pid, reason, 'withActorClass:', 'withPid:', 'withReason:'];
selectors('ActorStopped class') -> ['actorClass:pid:reason:'];
selectors('AnnouncementNavigation') -> [announcedClasses, announcer, 'subscribersOf:', subscriptions];
selectors('AnnouncementNavigation class') -> [default, 'of:', 'viewOf:'];
selectors('Announcer') ->
    ['announce:', 'announceAndWait:', 'announceAndWait:timeout:', 'forward:as:to:', 'subscribe:kind:handler:',
     'subscribersOf:', subscriptionCount, subscriptions, 'unsubscribe:', 'when:do:', 'when:doOnce:', 'when:send:to:'];
selectors('Announcer class') -> ['identify:', new];
selectors('Array') -> [asArray, asList, 'at:', 'at:put:', 'do:', first, last, printString, size];
selectors('Array class') -> [new, 'new:', 'withAll:'];
selectors('AtomicCounter') -> [decrement, 'decrementBy:', delete, increment, 'incrementBy:', reset, value];
selectors('AtomicCounter class') -> ['named:', 'new:'];
selectors('Bag') ->
    ['add:', 'add:withCount:', asBag, counts, 'do:', 'includes:', isEmpty, 'occurrencesOf:', printString, 'remove:',
     size, 'withCounts:'];
selectors('Bag class') -> ['counts:', 'withAll:'];
selectors('BeamtalkInterface') ->
    [activeDebugTargets, allClasses, 'classNamed:', debugTargets, disableAllDebug, 'disableDebug:', 'enableDebug:',
     'erlangHelp:', 'erlangHelp:selector:', globals, 'help:', 'help:selector:', logFormat, 'logFormat:', logLevel,
     'logLevel:', loggerInfo, version];
selectors('BeamtalkInterface class') -> [current];
selectors('Behaviour') ->
    ['>>', allClassVarNames, allFieldNames, allMethods, allSubclasses, allSuperclasses, 'canUnderstand:', classVarNames,
     'compile:source:', 'conformsTo:', doc, 'doc:', 'docForMethod:', fieldNames, 'includesBehaviour:',
     'includesSelector:', 'inheritsFrom:', isBehaviour, isMeta, isMetaclass, methods, name, protocols, reload,
     removeFromSystem, 'removeSelector:', 'removeSelector:ifAbsent:', 'setDocForMethod:to:', sourceFile, subclasses,
     superclass, superclassChain, 'tryCompile:source:', 'whichClassIncludesSelector:'];
selectors('Binary') ->
    ['++', '<', '<=', '>', '>=', asBase64, asBase64Url, asHex, asString, asStringUnchecked, 'at:', 'byteAt:', byteSize,
     'concat:', 'do:', isEmpty, 'part:size:', printString, size, toBytes];
selectors('Binary class') ->
    ['deserialize:', 'deserializeWithUsed:', 'fromBase64:', 'fromBase64Url:', 'fromBytes:', 'fromHex:', 'fromIolist:',
     'serialize:'];
selectors('BindingChanged') -> [name, sessionId, value, 'withName:', 'withSessionId:', 'withValue:'];
selectors('BindingChanged class') -> ['name:value:sessionId:'];
selectors('BindingsView') ->
    [asDictionary, 'at:', 'at:put:', 'do:', 'includesKey:', keys, printString, 'removeKey:', size, values];
selectors('Block') ->
    [arity, asString, 'ensure:', 'on:do:', printString, repeat, value, 'value:', 'value:value:', 'value:value:value:',
     'valueWithArguments:', 'whileFalse:', 'whileTrue:'];
selectors('Boolean') -> ['and:', 'ifFalse:', 'ifTrue:', 'ifTrue:ifFalse:', isBoolean, 'not', 'or:', 'xor:'];
selectors('ChangeEntry') ->
    [active, authorKind, className, clean, diff, flushable, intent, isActive, isAgent, isClean, isDurable, isEphemeral,
     isFlushable, isHuman, isNewClass, isOrphan, isPriorEpoch, isRemoveClass, isRemoveMethod, isShadowed, kind, orphan,
     printString, priorEpoch, selector, seq, shadowed, side, sourceFile, 'withActive:', 'withAuthorKind:',
     'withClassName:', 'withClean:', 'withDiff:', 'withFlushable:', 'withIntent:', 'withKind:', 'withOrphan:',
     'withPriorEpoch:', 'withSelector:', 'withSeq:', 'withShadowed:', 'withSide:', 'withSourceFile:'];
selectors('ChangeEntry class') ->
    ['seq:className:selector:kind:side:intent:authorKind:sourceFile:flushable:active:shadowed:clean:priorEpoch:orphan:diff:'];
selectors('ChangeLog') ->
    [activeEntries, allEntries, clear, dirtyMethods, 'do:', entries, 'flushKinds:', 'flushKinds:confirmDestructive:',
     isEmpty, notEmpty, printString, 'revert:', 'select:', size, 'withEntries:'];
selectors('ChangeLog class') -> ['entries:'];
selectors('Character') -> [asInteger, asString, lowercase, printString, uppercase];
selectors('Character class') -> ['value:'];
selectors('Class') -> [class, classBuilder, isClass, printString];
selectors('ClassBuilder') ->
    ['addClassMethod:body:', 'addClassState:default:', 'addField:default:', 'addMethod:body:', 'classDoc:',
     'classMethodDocs:', 'classMethodReturnTypes:', 'classMethodSignatures:', 'classMethodSource:', 'classMethods:',
     'classVars:', define, 'fields:', 'isConstructible:', 'meta:', 'methodDocs:', 'methodReturnTypes:',
     'methodSignatures:', 'methodSource:', 'methods:', 'modifier:', 'name:', 'native:', register, 'removeClassMethod:',
     'removeMethod:', 'superclass:'];
selectors('ClassLoaded') -> [className, 'withClassName:'];
selectors('ClassLoaded class') -> ['className:'];
selectors('ClassRemoved') -> [className, 'withClassName:'];
selectors('ClassRemoved class') -> ['className:'];
selectors('Collection') ->
    ['allSatisfy:', anyOne, 'anySatisfy:', asArray, asBag, asList, asSet, asString, average, 'collect:', 'count:',
     'detect:', 'detect:ifNone:', 'do:', 'do:separatedBy:', 'eachWithIndex:', 'includes:', 'inject:into:', isEmpty,
     isNotEmpty, max, min, 'noneSatisfy:', 'parallelCollect:', 'parallelCollect:maxConcurrency:', printString,
     'reject:', 'select:', size, species, sum];
selectors('Collection class') -> ['withAll:'];
selectors('CompiledMethod') -> [argumentCount, asString, doc, printString, selector, source];
selectors('Console class') -> ['error:', 'errorLine:', flush, 'print:', 'printLine:', readLine, 'readLine:'];
selectors('DateTime') ->
    ['-', '<', '<=', '>', '>=', 'addDays:', 'addDuration:', 'addSeconds:', asString, asTimestamp, day, 'diffSeconds:',
     'differentInstant:', 'format:', hour, minute, month, offsetMinutes, printString, 'sameInstant:', second,
     'secondsSince:for:', 'toOffset:', toUtc, year];
selectors('DateTime class') ->
    ['fromString:', 'fromTimestamp:', monotonicNow, 'new:', now, 'parse:format:', 'year:month:day:',
     'year:month:day:hour:minute:second:', 'year:month:day:hour:minute:second:offsetMinutes:'];
selectors('Dictionary') ->
    [asList, 'at:', 'at:ifAbsent:', 'at:put:', 'collect:', 'do:', 'doWithKey:', 'includesKey:', 'inject:into:', keys,
     'keysAndValuesDo:', 'merge:', printString, 'removeKey:', size, values];
selectors('Dictionary class') -> [new, 'new:'];
selectors('Digest class') -> ['hmacSha256:key:', 'hmacSha512:key:', 'md5:', 'sha256:', 'sha512:'];
selectors('Duration') ->
    ['*', '+', '-', '<', '<=', '>', '>=', asHours, asMilliseconds, asMinutes, asSeconds, asString, isNegative, isZero,
     'lengthOf:for:', printString, 'times:', totalDays];
selectors('Duration class') -> ['days:', 'fromString:', 'hours:', 'milliseconds:', 'minutes:', 'new:', 'seconds:'];
selectors('DynamicSupervisor') -> [count, isAlive, printString, startChild, 'startChild:', stop, 'terminateChild:'];
selectors('DynamicSupervisor class') ->
    [childClass, current, 'initialize:', isSupervisor, maxRestarts, new, restartWindow, supervise];
selectors('Erlang class') -> ['doesNotUnderstand:args:'];
selectors('ErlangModule') ->
    [asString, 'call:args:', displayString, 'doesNotUnderstand:args:', 'equals:', inspect, methods, printString];
selectors('Ets') ->
    ['at:', 'at:ifAbsent:', 'at:put:', delete, 'includesKey:', keys, 'removeKey:', size, 'valuesAt:for:'];
selectors('Ets class') -> ['exists:', 'named:', 'new:type:', 'newOrExisting:type:'];
selectors('Exception') -> [errorClass, hint, kind, message, printString, selector, signal, 'signal:', stackTrace];
selectors('Exception class') -> [new, signal, 'signal:', 'signalKind:class:selector:hint:'];
selectors('False') -> [asString, 'ifFalse:', 'ifTrue:', 'ifTrue:ifFalse:', isFalse, isTrue, 'not', printString];
selectors('File class') ->
    ['absolutePath:', 'appendBinary:contents:', cwd, 'delete:', 'deleteAll:', 'exists:', 'isDirectory:', 'isFile:',
     'lastModified:', 'lines:', 'listDirectory:', 'mkdir:', 'mkdirAll:', 'open:do:', 'open:mode:', 'open:mode:do:',
     openHandles, 'readAll:', 'readBinary:', 'rename:to:', tempDirectory, 'writeAll:contents:',
     'writeBinary:contents:'];
selectors('FileHandle') ->
    [close, flush, isOpen, lines, position, 'read:', readAll, 'seek:', sync, 'write:', 'writeLine:'];
selectors('Float') ->
    ['%', '*', '**', '+', '-', '/', '<', '<=', '>', '>=', abs, acos, asInteger, asString, asin, atan, 'atan2:', ceiling,
     cos, cosh, exp, floor, isInfinite, isNaN, isZero, ln, log, log10, log2, 'max:', 'min:', negated, printString,
     'raisedTo:', 'roundTo:', rounded, sin, sinh, sqrt, squared, tan, tanh, 'truncateTo:', truncated];
selectors('Float class') -> [e, infinity, pi];
selectors('FlushCompleted') -> [files, 'withFiles:'];
selectors('FlushCompleted class') -> ['files:'];
selectors('FlushResult') ->
    [conflicts, files, flushed, newClasses, removedClasses, skipped, 'withConflicts:', 'withFiles:', 'withFlushed:',
     'withNewClasses:', 'withRemovedClasses:', 'withSkipped:'];
selectors('FlushResult class') -> ['conflicts:files:flushed:newClasses:removedClasses:skipped:'];
selectors('Integer') ->
    ['%', '*', '**', '+', '-', '/', '<', '<=', '>', '>=', abs, asFloat, asString, 'bitAnd:', bitNot, 'bitOr:',
     'bitShift:', 'bitXor:', ceiling, displayString, 'div:', exp, factorial, floor, 'gcd:', isDigit, isEven, isLetter,
     isLowercase, isOdd, isUppercase, isWhitespace, 'lcm:', ln, log, log10, log2, 'max:', 'min:', negated, printString,
     'raisedTo:', 'roundTo:', rounded, sqrt, squared, 'timesRepeat:', 'to:', 'to:by:', 'to:by:do:', 'to:do:',
     'truncateTo:', truncated];
selectors('Interval') ->
    ['at:', 'do:', 'endAt:for:', first, from, 'includes:', isEmpty, last, max, min, printString, size, step, sum, to,
     'withFrom:', 'withStep:', 'withTo:'];
selectors('Interval class') -> ['from:to:step:'];
selectors('Json class') -> ['generate:', 'parse:', 'prettyPrint:'];
selectors('List') ->
    ['++', 'add:', 'addFirst:', 'allSatisfy:', 'anySatisfy:', asList, 'at:', atRandom, 'collect:', 'count:',
     'detect:ifNone:', 'do:', 'drop:', 'dropWhile:', first, 'flatMap:', flatten, 'from:to:', 'groupBy:', 'includes:',
     'indexOf:', 'inject:into:', 'intersperse:', isEmpty, join, 'join:', last, 'partition:', printString, 'reject:',
     rest, reversed, 'select:', size, sort, 'sort:', 'sortBy:', stream, sum, 'take:', 'takeWhile:', unique, 'zip:'];
selectors('List class') -> [new, 'new:', 'withAll:'];
selectors('Logger class') ->
    ['debug:', 'debug:metadata:', 'error:', 'error:metadata:', 'info:', 'info:metadata:', 'log:text:metadata:for:',
     'warn:', 'warn:metadata:'];
selectors('Metaclass') ->
    ['>>', allMethods, class, 'classIncludesSelector:', classMethods, isClass, isMeta, isMetaclass, localClassMethods,
     methods, package, packageName, printString, thisClass];
selectors('Metaclass class') -> [new];
selectors('Number') ->
    ['*', '+', '-', '/', '<', '<=', '>', '>=', 'between:and:', degreesToRadians, isFloat, isInteger, isNegative,
     isPositive, isZero, radiansToDegrees, reciprocal, sign];
selectors('OS class') -> ['run:', 'run:timeout:'];
selectors('Object') ->
    [delegate, displayString, 'equals:', 'error:', 'fieldAt:', 'fieldAt:put:', fieldNames, hash, 'ifNil:',
     'ifNil:ifNotNil:', 'ifNotNil:', 'ifNotNil:ifNil:', inspect, 'isKindOf:', isNil, notImplemented, notNil, 'perform:',
     'perform:withArguments:', printString, 'respondsTo:', 'show:', 'showCr:', subclassResponsibility, yourself];
selectors('Object class') -> [delegate, new, 'new:'];
selectors('ObjectStateChanged') -> [actorClass, changedSlots, pid, 'withActorClass:', 'withChangedSlots:', 'withPid:'];
selectors('ObjectStateChanged class') -> ['pid:actorClass:changedSlots:'];
selectors('Package') ->
    [classes, dependencies, name, printString, source, version, 'withName:', 'withSource:', 'withVersion:'];
selectors('Package class') -> [all, 'classes:', 'dependencies:', 'name:version:source:', 'named:', 'packageNameFor:'];
selectors('Parallel class') -> ['all:', 'all:timeout:', 'any:'];
selectors('Pid') -> [asString, 'exit:', isAlive, kill, printString];
selectors('Port') -> [asString, printString];
selectors('Program class') -> [commandName, exit, 'exit:'];
selectors('ProtoObject') ->
    ['/=', '=/=', '=:=', '==', class, 'doesNotUnderstand:args:', 'perform:withArguments:',
     'perform:withArguments:timeout:', 'performLocally:withArguments:'];
selectors('ProtoObject class') -> [new, 'new:'];
selectors('Protocol class') ->
    [allProtocols, conformingClasses, 'conformingClasses:', 'isProtocol:', requiredMethods, 'requiredMethods:'];
selectors('Queue') -> [dequeue, 'enqueue:', isEmpty, peek, printString, size];
selectors('Queue class') -> [new];
selectors('Random') -> [next, 'nextInteger:', printString];
selectors('Random class') -> [new, 'new:', next, 'nextInteger:', 'seed:'];
selectors('ReactiveSubprocess') -> [close, exitCode, 'writeLine:'];
selectors('ReactiveSubprocess class') -> ['open:args:env:dir:notify:', 'open:args:notify:'];
selectors('Reference') -> [asString, demonitor, printString];
selectors('Regex') -> ['equals:', options, printString, source];
selectors('Regex class') -> ['from:', 'from:options:', 'new:'];
selectors('Result') ->
    ['andThen:', errReason, error, 'ifError:', 'ifOk:ifError:', isError, isOk, 'map:', 'mapError:', ok, okValue,
     printString, unwrap, value, 'valueOr:', 'valueOrDo:', 'withErrReason:', 'withIsOk:', 'withOkValue:'];
selectors('Result class') -> ['error:', 'fromTuple:', 'ok:', 'okValue:errReason:isOk:', 'tryDo:'];
selectors('RetryPolicy') ->
    [backoffCoefficient, 'do:', 'grow:times:', initialInterval, 'intervalForAttempt:', 'isNonRetryable:', jitter,
     longestInterval, maximumAttempts, maximumInterval, nonRetryableErrors, 'retriesExhausted:', 'shrink:times:',
     'withBackoffCoefficient:', 'withInitialInterval:', 'withJitter:', 'withMaximumAttempts:', 'withMaximumInterval:',
     'withNonRetryableErrors:'];
selectors('RetryPolicy class') ->
    ['initialInterval:backoffCoefficient:maximumInterval:maximumAttempts:jitter:nonRetryableErrors:'];
selectors('Server') -> ['handleInfo:'];
selectors('Session') -> [bindings, clear, id, info, kind, printString, 'resolve:'];
selectors('Session class') -> [current, evaluating, 'withId:'];
selectors('Set') ->
    ['add:', asList, asSet, 'difference:', 'do:', elements, 'fromList:', 'includes:', 'intersection:', isEmpty,
     'isSubsetOf:', printString, 'remove:', size, stream, 'union:', 'withElements:'];
selectors('Set class') -> ['elements:', 'new:', 'withAll:'];
selectors('StackFrame') ->
    [arguments, file, line, method, moduleName, printString, receiverClass, sourceLocation, 'withArguments:',
     'withFile:', 'withLine:', 'withMethod:', 'withModuleName:', 'withReceiverClass:'];
selectors('StackFrame class') -> ['method:receiverClass:arguments:moduleName:file:line:'];
selectors('Stream') ->
    ['allSatisfy:', 'anySatisfy:', asList, 'collect:', 'detect:', 'detect:ifNone:', 'do:', 'drop:', 'inject:into:',
     printString, 'reject:', 'select:', 'take:'];
selectors('Stream class') -> ['from:', 'from:by:', 'new:', 'on:'];
selectors('String') ->
    [',', 'allMatches:', asAtom, asFloat, asInteger, asList, asString, 'at:', capitalize, 'collect:', displayString,
     'do:', 'drop:', 'endsWith:', first, 'firstMatch:', 'includes:', 'includesSubstring:', 'indexOf:', isAlpha, isBlank,
     isDigit, last, length, lines, lowercase, 'matchesRegex:', 'matchesRegex:options:', 'padLeft:', 'padLeft:with:',
     'padRight:', 'padRight:with:', printString, 'reject:', 'repeat:', 'replaceAll:with:', 'replaceAllRegex:with:',
     'replaceFirst:with:', 'replaceRegex:with:', reverse, 'select:', size, 'split:', 'splitOn:', 'splitRegex:',
     'startsWith:', stream, 'take:', trim, trimLeft, trimRight, uppercase, urlDecoded, urlEncoded, words];
selectors('String class') -> ['fromCodePoint:', 'fromCodePoints:', 'fromIolist:', 'withAll:'];
selectors('Subprocess') ->
    [close, exitCode, lines, readLine, 'readLine:', readStderrLine, 'readStderrLine:', stderrLines, 'writeLine:'];
selectors('Subprocess class') -> ['open:args:', 'open:args:dir:', 'open:args:env:dir:'];
selectors('Subscription') -> [isActive, unsubscribe];
selectors('SubscriptionNode') ->
    [announcementClass, announcer, handlerKind, isSend, once, printString, subscriber, 'withAnnouncementClass:',
     'withAnnouncer:', 'withHandlerKind:', 'withOnce:', 'withSubscriber:'];
selectors('SubscriptionNode class') -> ['announcementClass:announcer:subscriber:handlerKind:once:'];
selectors('SupervisionChildAdded') ->
    [childClass, childPid, supervisor, 'withChildClass:', 'withChildPid:', 'withSupervisor:'];
selectors('SupervisionChildAdded class') -> ['supervisor:childClass:childPid:'];
selectors('SupervisionChildCrashed') ->
    [childClass, childPid, reason, supervisor, 'withChildClass:', 'withChildPid:', 'withReason:', 'withSupervisor:'];
selectors('SupervisionChildCrashed class') -> ['supervisor:childClass:childPid:reason:'];
selectors('SupervisionSpec') ->
    [actorClass, args, childSpec, classMethod, classMethodArguments, id, name, printString, restart, shutdown,
     startInstruction, 'withActorClass:', 'withArgs:', 'withClassMethod:', 'withId:', 'withId:withArgs:',
     'withId:withRestart:', 'withId:withRestart:withArgs:', 'withName:', 'withName:withArgs:', 'withName:withRestart:',
     'withName:withRestart:withArgs:', 'withRestart:', 'withShutdown:'];
selectors('SupervisionSpec class') -> ['id:actorClass:restart:args:shutdown:classMethod:name:'];
selectors('Supervisor') -> [children, count, isAlive, printString, stop, 'terminate:', 'which:'];
selectors('Supervisor class') ->
    [children, current, 'initialize:', isSupervisor, maxRestarts, new, restartWindow, strategy, supervise];
selectors('Symbol') -> [asAtom, asString, displayString, printString];
selectors('System class') ->
    [architecture, erlangVersion, 'getEnv:', 'getEnv:default:', halt, 'halt:', hostname, osFamily, osPlatform, pid,
     'setEnv:value:', uniqueId, 'unsetEnv:'];
selectors('SystemAnnouncer') -> ['announceAndWait:', 'announceAndWait:timeout:', 'refuseToWait:'];
selectors('SystemAnnouncer class') -> [current, new];
selectors('SystemNavigation') ->
    [allClasses, 'fieldReadersOf:in:', 'fieldWritersOf:in:', 'implementorsOf:', 'messagesSentBy:', 'methodsMatching:',
     'referencesTo:', 'selectorsForClass:', 'selectorsMatching:', 'sendersOf:'];
selectors('SystemNavigation class') -> [default];
selectors('TestCase') ->
    ['assert:', 'assert:equals:', 'assertError:equals:', 'assertOk:', 'deny:', 'fail:', 'mismatch:actual:', setUp,
     setUpOnce, 'should:raise:', skip, 'skip:', suiteFixture, tearDown, tearDownOnce, 'withSuiteFixture:'];
selectors('TestCase class') -> ['run:', runAll, serial, 'suiteFixture:'];
selectors('TestResult') ->
    [duration, failed, failures, hasPassed, passed, printString, report, skipped, summary, total];
selectors('TestRunner class') -> ['run:', 'run:method:', runAll, 'runAll:'];
selectors('Time class') -> [nowMs, nowS, nowUs];
selectors('TimeoutProxy') -> ['doesNotUnderstand:args:', 'setTarget:', 'setTimeoutMs:'];
selectors('Timer') -> [cancel, isActive, printString];
selectors('Timer class') -> ['after:do:', 'every:do:', 'sleep:'];
selectors('TranscriptStream') -> [clear, cr, recent, 'show:', subscribe, unsubscribe];
selectors('TranscriptStream class') -> [current, 'current:', resetCurrent];
selectors('True') -> [asString, 'ifFalse:', 'ifTrue:', 'ifTrue:ifFalse:', isFalse, isTrue, 'not', printString];
selectors('Tuple') ->
    [asList, 'at:', atRandom, 'do:', isError, isOk, printString, size, unwrap, 'unwrapOr:', 'unwrapOrElse:'];
selectors('Tuple class') -> [new, 'new:', 'withAll:'];
selectors('UndefinedObject') ->
    [asString, copy, deepCopy, 'ifNil:', 'ifNil:ifNotNil:', 'ifNotNil:', 'ifNotNil:ifNil:', isNil, notNil, printString,
     shallowCopy];
selectors('Uuid') -> ['<', '<=', '>', '>=', asBinary, asString, 'compare:for:', printString, version];
selectors('Uuid class') -> ['fromString:', 'isValid:', 'new:', v4, v7];
selectors('Value') -> [printString];
selectors('Value class') -> [new, 'new:'];
selectors('WorkspaceInterface') ->
    ['actorAt:', actors, 'actorsOf:', autoflush, 'autoflush:', 'bind:as:', changes, classes, currentSession,
     dependencies, flush, 'flush:', 'flush:confirmDestructive:', flushIncludingDestructive, globals, 'load:',
     'newClass:at:', sessions, 'startSupervisor:', 'stopSupervisor:', supervisor, supervisors, sync, test, 'test:',
     testClasses, 'unbind:'];
selectors('WorkspaceInterface class') -> [current];
selectors(_Other) -> [].
