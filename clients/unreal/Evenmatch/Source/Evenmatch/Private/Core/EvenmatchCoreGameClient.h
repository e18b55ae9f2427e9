// What the adapter calls. The core is a port of the Python game client, whose comments give the
// reasons, and Public/EvenmatchClient.h describes each call.

#pragma once

#include "EvenmatchCoreLink.h"

namespace Evenmatch
{
class FGameClient
{
public:
	explicit FGameClient(FHost InHost) : Host(Checked(std::move(InHost)))
	{
		FJson State = Saving.Load(Plan.Rules.HasFields());
		if (Link.bIsAnonymous && !State["playerKey"].Text().empty())
		{
			Link.Player = State["player"].Text();
			Link.PlayerKey = State["playerKey"].Text();
		}
		else if (State["player"].Text() != Link.Player)
		{
			State = {};
		}
		Plan.Follow(State["fallbackVersion"].Text() == Plan.FallbackVersion() ? State : FJson()); // A new build knows better.
		Play.emplace(Host, Plan, State);
	}

	const FUtf8& Player() const { return Link.Player; }
	bool IsOffline() const { return Link.IsOffline(); }
	bool IsClosed() const { return bIsClosed; }
	bool NeedsKey() const { return Link.bNeedsKey; }
	FEncounterPtr Encounter() const { return Play->Encounter; }
	std::vector<FAgentPtr> Agents() const { return Play->Agents; }

	FUtf8 TicketFor(const FUtf8& Holder) { return Link.TicketFor(Holder); }
	FAgentPtr NextAgent(const FUtf8& Species) { return Play->NextAgent(Species, Play->AgentLevels()); }
	std::vector<FAgentPtr> NextWave(double Budget) { return Play->NextWave(Budget); }
	void Report(const FAgentPtr& Agent, EFate Fate) { Play->Report(Agent, Fate); }
	void SetKey(const FUtf8& Key) { Link.SetKey(Key); }

	/** OnReady is called from Tick, unless IsAlive turns false first. */
	void BeginEncounter(std::function<void()> OnReady, const FJson& Brief, std::function<bool()> IsAlive)
	{
		if (bIsClosed)
		{
			return Host.Log->Once("closed", "the client is closed, so BeginEncounter does nothing.");
		}
		Play->Abandon();
		Waiting = FWaiting{CheckedBrief(Brief), Link.Now + Host.Settings.WaitSeconds, std::move(OnReady), std::move(IsAlive)};
		Link.Hurry();
	}

	/** A margin or a score that is not a number is unset. */
	void EndEncounter(EResult Result, const FJson& Margin = {}, bool bAssisted = false, const FJson& Score = {})
	{
		Waiting.reset();
		if (Play->Encounter)
		{
			Play->Clear(Play->Count(Result, Result == EResult::Scored ? Score : Margin, bAssisted));
			Link.bIsUrgent = true;
			Save();
		}
	}

	/** A null brief keeps the last one. */
	void Checkpoint(double Score, const FJson& Brief)
	{
		const FEncounterPtr Last = Play->Encounter;
		if (!Last)
		{
			return Host.Log->Once("checkpoint", "a checkpoint needs an encounter that is ready.");
		}
		Play->Count(EResult::Scored, Score);
		Link.bIsUrgent = true;
		Play->Begin(Brief.IsObject() ? CheckedBrief(Brief) : Last->Document["brief"], {});
		Save();
	}

	FUtf8 Suspend()
	{
		const FJson Suspended = Play->Suspend().Set("format_version", SuspendedVersion).Set("game", Host.Settings.Game);
		Save();
		return Suspended.Write();
	}

	/** Says whether the text was one of Suspend's. */
	bool Resume(const FUtf8& Suspended)
	{
		const FJson Document = ParseJson(Suspended);
		if (Document["format_version"].Number() != SuspendedVersion || Document["game"].Text() != Host.Settings.Game)
		{
			Host.Log->Once("resume", "resume needs a text that suspend gave, in this game.");
			return false;
		}
		Waiting.reset();
		Play->Abandon();
		Play->Restore(Document);
		Play->Suspend();
		Save();
		return true;
	}

	void Tick(double NowSeconds)
	{
		if (bIsClosed)
		{
			return;
		}
		const FUtf8 Before = Link.Player;
		const FJson Answer = Link.Tick(NowSeconds);
		const FJson Quoted = Answer.HasFields() ? Link.Take(*Play, Answer, Waiting ? Waiting->Brief : FJson()) : FJson();
		if (!Before.empty() && Link.Player.empty()) // They were deleted, so what was saved of them goes too.
		{
			const FEncounterPtr Met = Play->Encounter;
			const FJson Counted = FJson::Object({{Met ? Met->Id : FUtf8(), true}});
			Play.emplace(Host, Plan, Met ? FJson::Object({{"encounter", Met->Document}, {"suspended", Counted}}) : FJson());
		}
		if (Waiting && !Waiting->IsAlive())
		{
			Waiting.reset();
		}
		std::optional<FWaiting> Ready;
		if (Waiting && (Answer.HasFields() || CannotWait()))
		{
			Ready.swap(Waiting);
			Play->Begin(Ready->Brief, Quoted);
		}
		if (Link.IsDue(*Play))
		{
			Send();
		}
		else if (Ready || Before != Link.Player || Link.Now >= SaveAt)
		{
			Save();
		}
		if (Ready) // Last, so that the callback may do anything, even destroy this client.
		{
			Ready->OnReady();
		}
	}

	void Flush()
	{
		if (!bIsClosed && Play->Outbox.Count() && !Link.IsOffline() && !Link.MustSignIn())
		{
			Link.Hurry();
			if (Link.CanSend())
			{
				return Send();
			}
		}
		Save();
	}

	void Close()
	{
		Waiting.reset();
		if (!Play->Encounter)
		{
			Play->Clear(true);
		}
		Flush();
		bIsClosed = true;
	}

private:
	static constexpr double SaveIntervalSeconds = 5;
	static constexpr double SuspendedVersion = 1;

	struct FWaiting
	{
		FJson Brief;
		double Deadline;
		std::function<void()> OnReady;
		std::function<bool()> IsAlive;
	};

	static FHost Checked(FHost Given)
	{
		FSettings& Settings = Given.Settings;
		const auto Check = [&](const FUtf8& Name, double FSettings::*Setting, double Lowest)
		{
			if (double& Value = Settings.*Setting; !IsFinite(Value) || Value < Lowest)
			{
				Value = FSettings().*Setting;
				Given.Log->Once(Name, "`" + Name + "` must be a number of at least " + NumberText(Lowest)
					+ ", so " + NumberText(Value) + " is used.");
			}
		};
		Check("PoolSize", &FSettings::PoolSize, 1);
		Check("WaitSeconds", &FSettings::WaitSeconds, 0);
		Check("TimeoutSeconds", &FSettings::TimeoutSeconds, 0.1);
		Settings.Url = VisibleAscii(Settings.Url);
		return Given;
	}

	bool CannotWait() const
	{
		const bool bIsPausing = !Link.IsCalling() && !Link.CanSend();
		return Link.IsOffline() || (bIsPausing && Plan.Rules.HasFields()) || Link.Now >= Waiting->Deadline;
	}

	void Send()
	{
		Save();
		Link.Send(*Play, Waiting ? Waiting->Brief : Play->Encounter ? Play->Encounter->Document["brief"] : FJson());
	}

	void Save()
	{
		if (!bIsClosed) // Another client may have the storage by then.
		{
			SaveAt = Link.Now + SaveIntervalSeconds;
			Saving.Save(Play->Saved() | Plan.Saved() | FJson::Object({
				{"player", Link.Player},
				{"playerKey", Link.PlayerKey},
				{"fallbackVersion", Plan.FallbackVersion()},
			}));
		}
	}

	const FHost Host;
	FPlan Plan{Host};
	FLink Link{Host, Plan};
	FSaving Saving{Host};
	std::optional<FPlay> Play;
	std::optional<FWaiting> Waiting;
	double SaveAt = SaveIntervalSeconds;
	bool bIsClosed = false;
};
}
