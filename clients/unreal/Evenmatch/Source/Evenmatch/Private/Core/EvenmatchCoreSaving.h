// Reads and writes a client's saved state, without ever failing the game.

#pragma once

#include "EvenmatchCorePlan.h"

namespace Evenmatch
{
class FSaving
{
public:
	explicit FSaving(const FHost& InHost) : Host(InHost) {}

	FJson Load(bool bHasFallback)
	{
		if (bMaySave && !Host.Storage->Load(LastText))
		{
			return LeaveAlone("cannot be read (" + Host.Storage->Describe() + ")");
		}
		const FJson State = ParseJson(LastText);
		const double Version = State["format_version"].Number();
		if (Version == 0 && !LastText.empty())
		{
			Host.Log->Once("load", "the saved state is damaged, so it starts afresh.");
		}
		else if (Version > FormatVersion || (Version != 0 && State["game"].Text() != Host.Settings.Game))
		{
			return LeaveAlone(Version > FormatVersion ? "is from a newer release" : "is another game's");
		}
		return Version == 0 ? FJson() : Version == 1 ? Version1::State(State, bHasFallback) : State;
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

	FJson LeaveAlone(const FUtf8& Problem)
	{
		bMaySave = false;
		Host.Log->Once("load", "the saved state " + Problem + ", so nothing is saved in this run.");
		return {};
	}

	const FHost& Host;
	FUtf8 LastText;
	/** Kept for its memory, which may be megabytes. */
	FUtf8 Text;
	bool bMaySave = Host.Storage != nullptr;
};
}
