// Reads and writes a client's saved state, without ever failing the game.

#pragma once

#include "EvenmatchCoreHost.h"
#include "EvenmatchCoreJsonParser.h"
#include "EvenmatchCoreVersion1.h"

namespace Evenmatch
{
class FSaving
{
public:
	explicit FSaving(const FHost& InHost) : Host(InHost) {}

	/** Of a saved state or a fallback file. Empty if it can be used. */
	static FUtf8 ProblemWith(const FJson& File, const FUtf8& Game)
	{
		const double Version = File["format_version"].Number();
		return Version == 0 ? Damaged
			: Version > FormatVersion ? "is in the format of a newer release"
			: File["game"].Text() != Game ? "is for game " + Quote(File["game"].Text()) + ", not " + Quote(Game) : "";
	}

	FJson Load(bool bHasFallback)
	{
		const bool bIsRead = !bMaySave || Host.Storage->Load(LastText);
		const FJson State = ParseJson(LastText);
		const FUtf8 Problem = bIsRead ? ProblemWith(State, Host.Settings.Game) : "cannot be read (" + Host.Storage->Describe() + ")";
		if (Problem.empty() || (bIsRead && LastText.empty()))
		{
			return State["format_version"].Number() == 1 ? Version1::State(State, bHasFallback) : State;
		}
		bMaySave = Problem == Damaged;
		const FUtf8 Outcome = bMaySave ? "it starts afresh" : "nothing is saved in this run";
		Host.Log->Once("load", "the saved state " + Problem + ", so " + Outcome + ".");
		return {};
	}

	void Save(const FJson& State)
	{
		Text.clear();
		(FJson::Object({{"format_version", FormatVersion}, {"game", Host.Settings.Game}}) | State).WriteTo(Text);
		if (!bMaySave || Text == LastText)
		{
			return;
		}
		if (!Host.Storage->Save(Text))
		{
			return Host.Log->Once("save", "the state cannot be saved (" + Host.Storage->Describe() + ").");
		}
		LastText.swap(Text);
	}

private:
	static constexpr double FormatVersion = 2;
	static constexpr const char* Damaged = "is damaged";

	const FHost& Host;
	FUtf8 LastText;
	/** Kept for its memory, which may be megabytes. */
	FUtf8 Text;
	bool bMaySave = Host.Storage != nullptr;
};
}
