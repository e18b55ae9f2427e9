// Feeds the core seeded, mutated bytes wherever it reads any: answers, saved state and the fallback file.

#include "Core/EvenmatchCoreGameClient.h"
#include "Expect.h"

namespace Fuzz
{
using namespace Evenmatch;

static std::mt19937_64 GRandom(1);

static FUtf8 Mutate(FUtf8 Text)
{
	static const FUtf8 Pieces[] = {"\xC0\xAF", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE2\x82", "\xFF", FUtf8(1, 0), "\\ud800",
		"\\udc00", "\\u0000", "e999999999999999999999", "e-999", "-", "\"", "[", "{", "null", "9"};
	for (auto Count = GRandom() % 3; Count > 0; --Count)
	{
		const std::size_t At = GRandom() % (Text.size() + 1);
		switch (GRandom() % 5)
		{
		case 0: Text.replace(At, 1, 1, static_cast<char>(GRandom())); break;
		case 1: Text.erase(At, GRandom() % 8); break;
		case 2: Text.insert(At, Text.substr(GRandom() % (Text.size() + 1), 12)); break;
		default: Text.insert(At, Pieces[GRandom() % std::size(Pieces)]);
		}
	}
	return Text;
}

/** Prints what it writes, for Python to check that each line is JSON in strict UTF-8. */
static void Parser()
{
	const FUtf8 Sample = R"({"a":[-1.25e-7,0,true,null,"é森🐺\n\ud83d\udc3a and more text"],"b":{"":[]}})";
	for (int Round = 0; Round < 20000; ++Round)
	{
		// On the heap and with no terminator, so that ASan sees a read past the end.
		const FUtf8 Text = Mutate(Sample);
		const std::vector<char> Bytes(Text.begin(), Text.end() - (Round % 8 ? 0 : Round / 8 % 50));
		if (const std::optional<FJson> Parsed = FJsonParser::Parse({Bytes.data(), Bytes.size()}))
		{
			const FUtf8 Written = Parsed->Write();
			EXPECT(FJsonParser::Parse(Written)->Write() == Written);
			std::puts(Written.c_str());
		}
		const std::uint64_t Bits = GRandom();
		double Number;
		std::memcpy(&Number, &Bits, sizeof Number);
		EXPECT(!IsFinite(Number) || ParseJson(NumberText(Number)).Number() == Number);
	}
	EXPECT(FJsonParser::Parse(FUtf8(64, '[') + FUtf8(64, ']')));
	EXPECT(!FJsonParser::Parse(FUtf8(65, '[') + FUtf8(65, ']')));
}

struct FDamagingStorage : IStorage
{
	explicit FDamagingStorage(FUtf8& InKept) : Kept(InKept) {}
	bool Load(FUtf8& OutText) override { OutText = Mutate(Kept); return true; }
	bool Save(const FUtf8& Text) override { Kept = Text; return true; }
	FUtf8 Describe() const override { return "memory"; }
	FUtf8& Kept;
};

static void WholeClient(const FUtf8& Fallback)
{
	const FUtf8 Plan = R"("acknowledged":1e15,"levels":{"opponentLevel":0.5},"standing":{"encounterCount":3,"skills":{"1":{"mean":0.4}}},)"
		R"("pools":{"wolf":{"genomes":[{"id":"a","genes":{"health":0.3}}]}},"rungs":[{"axis":"opponent","level":0.5,)"
		R"("brain":{"sensorCount":1,"motorCount":2,"gates":[{"inputs":[0],"outputs":[31],"weights":[1,0,0,1]}]}}])";
	const FUtf8 Good = "{" + Plan + R"(,"player":"p","playerKey":"k","token":"t","sync":{"rules":)" + ParseJson(Fallback)["rules"].Write() + "," + Plan + "}}";
	const FUtf8 Refused = R"({"message":"no","details":[{"debug":{"reason":"PLAYER_KEY_UNKNOWN"}}]})";
	const auto Transport = [&](const FRequest& Request, FOnResponse Done)
	{
		EXPECT(FJsonParser::Parse(Request.Body) && Request.Headers.begin()->second.find('\n') == FUtf8::npos);
		constexpr int Failures[] = {0, 400, 401, 503};
		Done(GRandom() % 8 ? FResponse{200, Mutate(Good), ""} : FResponse{Failures[GRandom() % 4], Mutate(Refused), Mutate("1")});
	};
	FUtf8 Kept;
	std::set<ESource> Seen;
	for (int Round = 0; Round < 40; ++Round)
	{
		FSettings Settings;
		Settings.Game = "forest";
		Settings.Fallback = Mutate(Fallback);
		auto Client = std::make_unique<FGameClient>(FHost{Settings, std::make_unique<FDamagingStorage>(Kept), Transport,
			std::make_shared<FLog>([](const FUtf8&) {}), [] { return 1.8e9; }});
		const auto Always = [] { return true; };
		const auto Meddle = [&]
		{
			const FEncounterPtr Encounter = Client->Encounter();
			EXPECT(Encounter->OpponentLevel >= 0 && Encounter->OpponentLevel <= 1);
			switch (GRandom() % 8)
			{
			case 0: Client->BeginEncounter([] {}, {}, Always); break;
			case 1: Client->EndEncounter(EResult::Won); break;
			case 2: Client->Close(); break;
			case 3: Client.reset(); break;
			case 4: Client->Resume(Mutate(Client->Suspend())); break;
			case 5: Client->Checkpoint(0.5, {}); break;
			case 6: Client->NextWave(5); break;
			}
			std::uint32_t State = 0;
			if (Encounter->Opponent.HasFields()) StepBrain(Encounter->Opponent["brain"], State, 1, [] { return 0.5; });
			EXPECT(IsFinite(Encounter->Knob("wolf_count", 1)));
		};
		for (int Frame = 0; Frame < 12 && Client; ++Frame)
		{
			const std::shared_ptr<FAgent> Agent = Client->NextAgent("wolf");
			Seen.insert(Agent->Source);
			EXPECT(IsFinite(Agent->Trait("health", 1)));
			Agent->AddStat(Mutate("damage"), 1);
			Client->Report(Agent, EFate::Died);
			if (Frame % 4 == 0) Client->BeginEncounter(Meddle, {}, Always);
			Client->Tick(Frame * 0.5);
		}
	}
	EXPECT(Seen.size() == 4);
}
}
