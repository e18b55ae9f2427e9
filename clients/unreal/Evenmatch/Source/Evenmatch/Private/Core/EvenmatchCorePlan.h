// What the device knows of its game: the service's last word, or else the fallback file's.

#pragma once

#include "EvenmatchCoreHost.h"
#include "EvenmatchCoreJsonParser.h"
#include "EvenmatchCoreVersion1.h"

namespace Evenmatch
{
enum class ESource { Service, Saved, Fallback, None };

inline constexpr const char* SourceNames[] = {"service", "saved", "fallback", "none"};

inline const char* NameOf(ESource Source) { return SourceNames[static_cast<int>(Source)]; }

inline ESource SourceOf(const FJson& Document)
{
	const auto Last = std::end(SourceNames) - 1;
	return static_cast<ESource>(std::find(SourceNames, Last, Document["source"].Text()) - SourceNames);
}

struct FPlan
{
	explicit FPlan(const FHost& Host) : Fallback(ReadFallback(Host)), Rules(Fallback["rules"]), Model(Fallback["model"]) {}

	bool Adapts() const { return Rules["adapts"].IsTrue(); }
	const FJson& Director() const { return Rules["director"]; }
	const FUtf8& FallbackVersion() const { return Fallback["rules"]["version"].Text(); }

	void Follow(const FJson& Update)
	{
		Model = Update["model"].Or(Model);
		if (Update["rules"].HasFields())
		{
			Rules = Update["rules"].Written(Update["rules"].Fields());
			Source = ESource::Saved;
		}
	}

	static FJson ReadFallback(const FHost& Host)
	{
		const FJson Document = ParseJson(Host.Settings.Fallback);
		const double Version = Document["format_version"].Number();
		const FUtf8& Game = Document["game"].Text();
		FUtf8 Problem = "is damaged, or is not a fallback file";
		if (Version > 2)
		{
			Problem = "is of a format that this client does not read";
		}
		else if (Version != 0 && Game != Host.Settings.Game)
		{
			Problem = "is for game " + Quote(Game) + ", not " + Quote(Host.Settings.Game);
		}
		else if (Version != 0 || Host.Settings.Fallback.empty())
		{
			return Version == 1 ? Version1::Fallback(Document) : Document;
		}
		Host.Log->Once("fallback", "the fallback file " + Problem + ". Run `evenmatch fallback` again.");
		return {};
	}

	const FJson Fallback;
	FJson Rules;
	FJson Model;
	ESource Source = Rules.HasFields() ? ESource::Fallback : ESource::None;
};

inline double Between(const FJson& List, double Share)
{
	const FJson::FItems& Points = List.Items();
	if (Points.size() < 2)
	{
		return Share;
	}
	const double Place = Clip(IsFinite(Share) ? Share : 0) * (CountOf(Points) - 1);
	const double Below = Min(std::floor(Place), CountOf(Points) - 2);
	const auto Index = static_cast<std::size_t>(Below);
	return Points[Index].Number() * (Below + 1 - Place) + Points[Index + 1].Number() * (Place - Below);
}

inline double ShareOf(const FJson& List, double Value)
{
	const FNumbers Points = List.Numbers();
	double Passed = 0;
	for (std::size_t Index = 1; Index < Points.size(); ++Index)
	{
		const double Start = Points[Index - 1], End = Points[Index];
		Passed += End != Start ? Clip((Value - Start) / (End - Start)) : 0;
	}
	return Points.size() < 2 ? Clip(Value) : Passed / (CountOf(Points) - 1);
}

/** A trait's or a knob's, in the game's own units. It is scaled if Level is a number. */
inline double ValueOf(const FJson& Rules, double Share, const FJson& Level = {})
{
	double Value = Between(Rules["range"], Share) * (Level.IsNumber() ? Between(Rules["scale"], Level.Number()) : 1);
	Value = Rules["integer"].IsTrue() ? std::floor(Value + 0.5) : Value;
	const FJson::FItems& Bounds = Rules[Level.IsNumber() ? "scaledBounds" : "bounds"].Items();
	return Bounds.size() == 2 ? Clip(Value, Bounds[0].Number(Value), Bounds[1].Number(Value)) : Value;
}
}
