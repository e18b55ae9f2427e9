// What the engine gives a client: settings, storage, HTTP, a log and a clock.

#pragma once

#include "EvenmatchCoreJson.h"

#include <map>
#include <set>

namespace Evenmatch
{
/** As in UEvenmatchSettings and StartClient. */
struct FSettings
{
	FUtf8 Game;
	FUtf8 Url = "http://127.0.0.1:7611";
	FUtf8 Key;
	FUtf8 Player;
	std::vector<FUtf8> Species;
	double PoolSize = 16;
	double WaitSeconds = 3;
	double TimeoutSeconds = 10;
	/** The text of the file that `evenmatch fallback` wrote. */
	FUtf8 Fallback;
	std::int64_t Seed = 0;
};

/** One text, for one game and player. */
class IStorage
{
public:
	virtual ~IStorage() = default;

	/** Succeeds, with no text, if nothing was ever saved. */
	virtual bool Load(FUtf8& OutText) = 0;
	/** Replaces it whole, or not at all. */
	virtual bool Save(const FUtf8& Text) = 0;
	/** Where it is, for the log. */
	virtual FUtf8 Describe() const = 0;
};

/** A POST of JSON. */
struct FRequest
{
	FUtf8 Url;
	std::map<FUtf8, FUtf8> Headers;
	FUtf8 Body;
	double TimeoutSeconds = 0;
};

struct FResponse
{
	/** Zero if no answer came. The body then says why, if that is known. */
	int Status = 0;
	FUtf8 Body;
	FUtf8 RetryAfter;
};

using FOnResponse = std::function<void(FResponse)>;

/** Says each thing once, so that a mistake in a frame's code does not flood the console. */
class FLog
{
public:
	explicit FLog(std::function<void(const FUtf8&)> InWriteLine) : WriteLine(std::move(InWriteLine)) {}

	void Once(const FUtf8& Topic, FUtf8 Message)
	{
		if (Said.size() < MostTopics && Said.insert(Topic).second)
		{
			std::replace_if(Message.begin(), Message.end(), [](char Next) { return (Next & 0xFF) < 0x20; }, ' ');
			WriteLine("Evenmatch: " + Message);
		}
	}

	/** One of the game's names, or of a species' if that is given. It is logged if Known lacks it. */
	const FJson& Find(const FJson& Known, const char* Kind, const FUtf8& Name, const FUtf8& Species = {})
	{
		if (!Known.Has(Name))
		{
			FUtf8 Names;
			for (const auto& Field : Known.Fields())
			{
				Names += (Names.empty() ? "" : ", ") + Field.first;
			}
			const FUtf8 Problem = (Species.empty() ? "the game" : "species " + Quote(Species)) + " has no " + Kind + " " + Quote(Name);
			Once(Problem, Problem + ". It has: " + (Names.empty() ? "none" : Names) + ".");
		}
		return Known[Name];
	}

	void Forget(const FUtf8& Topic) { Said.erase(Topic); }

private:
	static constexpr std::size_t MostTopics = 256;

	std::function<void(const FUtf8&)> WriteLine;
	std::set<FUtf8> Said;
};

struct FHost
{
	FSettings Settings;
	/** If it is null, nothing is loaded or saved. */
	std::unique_ptr<IStorage> Storage;
	/** Returns at once. The callback comes on the client's thread, even after the client has gone, or never. */
	std::function<void(const FRequest&, FOnResponse)> Transport;
	/** Agents and encounters share it, and may outlive their client. */
	std::shared_ptr<FLog> Log;
	/** Unix time. */
	std::function<double()> Clock;
};
}
