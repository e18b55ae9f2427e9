// The engine's text, log, HTTP and files, in the forms that the core takes.

#pragma once

#include "CoreMinimal.h"
#include "Core/EvenmatchCoreHost.h"

DECLARE_LOG_CATEGORY_EXTERN(LogEvenmatch, Log, All);

namespace Evenmatch
{
FUtf8 ToUtf8(const FString& Text);
FString FromUtf8(const FUtf8& Text);

void WriteToOutputLog(const FUtf8& Line);

/** Succeeds, with no text, if there is no such file. */
bool ReadWholeFile(const FString& Path, FUtf8& OutText);

/** With an empty path, nothing is loaded or saved. */
FHost EngineHost(const FSettings& Settings, const FString& StatePath);
}
