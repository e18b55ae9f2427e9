// What the device knows of its game: the service's last word, or else the fallback file's.

#pragma once

#include "EvenmatchCoreLadders.h"
#include "EvenmatchCoreSaving.h"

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
		for (const FJson& Rung : Filtered(Update["rungs"].Items(), HasSoundBrain))
		{
			Kept.push_back(Rung.Written(Rung.Fields()));
		}
	}

	/** What the service gave. */
	FJson Saved() const
	{
		return Source == ESource::Saved ? FJson::Object({{"rules", Rules}, {"model", Model}, {"rungs", Kept}}) : FJson();
	}

	FJson TrimRungs()
	{
		KeepLast(Kept, MostRungs);
		while (Kept.size() > 2 && FJson(Kept).Written().Text().size() > MostRungBytes)
		{
			Kept.erase(Kept.begin());
		}
		return Mapped(Kept, [](const FJson& Rung) { return FJson(Rung["rung"]["brainId"].Text()); });
	}

	/** A LadderRung of sync.proto, or null if the axis has none. */
	FJson Nearest(const char* Axis, double Level, double Low = 0, double High = 1) const
	{
		FJson::FItems Rungs(Kept.rbegin(), Kept.rend());
		Rungs.insert(Rungs.end(), Shipped.begin(), Shipped.end());
		const FJson& InUse = Director()["brainIds"];
		const bool bIsOld = Rules["version"].Text().empty();
		const auto IsInUse = [&](const FJson& Rung) { return bIsOld || Lists(InUse.Items(), Rung["rung"]["brainId"].Text()); };
		Rungs = Filtered(Rungs, [&](const FJson& Rung) { return Rung["axis"].Text() == Axis && IsInUse(Rung); });
		return Rungs.empty() ? FJson() : Least(Rungs, [&](const FJson& Rung)
		{
			const double Own = Clip(Rung["level"].Number());
			return std::abs(Own - Level) + (Own < Low || Own > High);
		});
	}

	static FJson ReadFallback(const FHost& Host)
	{
		const FJson File = ParseJson(Host.Settings.Fallback);
		if (const FUtf8 Problem = FSaving::ProblemWith(File, Host.Settings.Game); !Problem.empty() && !Host.Settings.Fallback.empty())
		{
			Host.Log->Once("fallback", "the fallback file " + Problem + ". Run `evenmatch fallback` again.");
			return {};
		}
		return File["format_version"].Number() == 1 ? Version1::Fallback(File) : File;
	}

	static constexpr std::size_t MostRungs = 32;
	static constexpr std::size_t MostRungBytes = 200000;

	const FJson Fallback;
	FJson Rules;
	FJson Model;
	ESource Source = Rules.HasFields() ? ESource::Fallback : ESource::None;
	const FJson::FItems Shipped = Filtered(Fallback["rungs"].Items(), HasSoundBrain);
	FJson::FItems Kept;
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
