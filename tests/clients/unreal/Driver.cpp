// Runs the Unreal plug-in's core on the commands that the conformance list's README gives.

#include "Core/EvenmatchCoreGameClient.h"
#include "Curl.h"

#include <arpa/inet.h>
#include <cerrno>
#include <clocale>
#include <chrono>
#include <fstream>
#include <unistd.h>

using namespace Evenmatch;

struct FPlainFile : IStorage
{
	explicit FPlainFile(FUtf8 InPath) : Path(std::move(InPath)) {}

	bool Load(FUtf8& OutText) override
	{
		std::ifstream File(Path.c_str());
		const bool bIsKnown = File || errno == ENOENT;
		std::getline(File, OutText, '\0');
		return bIsKnown && !File.bad();
	}

	bool Save(const FUtf8& Text) override
	{
		const FUtf8 NewPath = Path + ".new";
		const bool bIsWhole = (std::ofstream(NewPath.c_str()) << Text << std::flush).good();
		std::remove(Path.c_str()); // As the plug-in's storage does.
		return bIsWhole && !std::rename(NewPath.c_str(), Path.c_str());
	}

	FUtf8 Describe() const override { return Path; }

	FUtf8 Path;
};

static double NumberIn(const FJson& Value, double Default = NAN) { return Value.Text() == "nan" ? NAN : Value.Number(Default); }

template <typename EnumType>
static EnumType EnumIn(const FJson& Name, std::initializer_list<const char*> Names)
{
	return static_cast<EnumType>(std::find(Names.begin(), Names.end(), Name.Text()) - Names.begin());
}

static FJson InCamelCase(FJson Given)
{
	for (auto& [Key, Value] : Given.EditFields())
	{
		for (std::size_t At; (At = Key.find('_')) != Key.npos;) Key.erase(At, 1)[At] ^= 0x20;
	}
	return Given;
}

struct FDriver
{
	void Start(const FJson& Given, const FUtf8& Path)
	{
		FSettings Settings;
		Settings.Game = Given["game"].Text();
		Settings.Url = Given["url"].Text();
		Settings.Key = Given["key"].Text();
		Settings.Player = Given["player"].Text();
		Settings.Fallback = Given["fallback"].Text();
		Settings.PoolSize = std::floor(NumberIn(Given["pool_size"], Settings.PoolSize));
		Settings.WaitSeconds = NumberIn(Given["wait_s"], Settings.WaitSeconds);
		Settings.TimeoutSeconds = NumberIn(Given["timeout_s"], Settings.TimeoutSeconds);
		Settings.Seed = std::llround(Given["seed"].Number());
		for (const FJson& Species : Given["species"].Items()) Settings.Species.push_back(Species.Text());
		Agents.clear();
		Client = std::make_unique<FGameClient>(FHost{Settings, std::make_unique<FPlainFile>(Path),
			[this](const FRequest& Request, FOnResponse Done) { Curl.Send(Request, std::move(Done)); },
			std::make_shared<FLog>([this](const FUtf8& Line) { Lines.push_back(Line); }), [this] { return ClockSeconds; }});
	}

	FJson Batch(const FJson& Commands)
	{
		FJson::FItems Results, Seconds;
		for (const FJson& Command : Commands.Items())
		{
			const auto Started = std::chrono::steady_clock::now();
			Results.push_back(Run(Command));
			Seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - Started).count());
		}
		return FJson::Object({{"results", Results}, {"seconds", Seconds}});
	}

	FJson Hold(const std::vector<FAgentPtr>& Given)
	{
		FJson::FItems Handles;
		for (const FAgentPtr& Agent : Given)
		{
			Handles.push_back(CountOf(Agents));
			Agents.push_back(Agent);
		}
		return Handles;
	}

	FJson RunOnAgent(const FUtf8& Do, const FAgentPtr& Agent, const FJson& Command)
	{
		const FUtf8& Name = Command["name"].Text();
		if (Do == "trait") return Agent->Trait(Name, Command["default"].Number());
		if (Do == "choice") return Agent->Choice(Name, Command["default"].Text());
		if (Do == "agent")
			return FJson::Object({{"id", Agent->Id}, {"species", Agent->Species}, {"family", Agent->Genome["family"].Text()},
				{"source", NameOf(Agent->Source)}, {"traits", Agent->Document["traits"].Table()},
				{"choices", Agent->Genome["choices"].Or(FJson::Object())}, {"stats", Agent->Stats}});
		if (Do == "add_stat") Agent->AddStat(Name, NumberIn(Command["value"]));
		else if (Do == "set_stat") Agent->SetStat(Name, NumberIn(Command["value"]));
		else Client->Report(Agent, EnumIn<EFate>(Command["fate"], {"DIED", "SURVIVED", "UNUSED"}));
		return {};
	}

	static FJson RunOnEncounter(const FUtf8& Do, const FEncounter& Open, const FJson& Command)
	{
		if (Do == "knob") return Open.Knob(Command["name"].Text(), Command["default"].Number());
		if (Do == "encounter")
			return FJson::Object({{"id", Open.Id}, {"source", NameOf(Open.Source)}, {"opponent_level", Open.OpponentLevel},
				{"ally_level", Open.AllyLevel}, {"win_chance", Open.Document["winChance"].Number()},
				{"saturated", Open.Document["saturated"].IsTrue()}, {"knobs", Open.Document["knobs"].Table()},
				{"arm", Open.Document["arm"].Text()}});
		const FJson Rung = Command["axis"].Text() == "ally" ? Open.Ally : Open.Opponent;
		if (!Rung.HasFields()) return {};
		std::uint32_t State = 0;
		const double Action = StepBrain(Rung["brain"], State, static_cast<std::uint32_t>(Command["sensors"].Number()), [&] { return Command["draw"].Number(); });
		return FJson::FItems{Rung["rung"]["index"].Number(), Rung["rung"]["rungCount"].Number(), Rung["rung"]["name"].Text(), Action};
	}

	FJson Run(const FJson& Command)
	{
		ClockSeconds = Command["clock_s"].Number(ClockSeconds);
		const FUtf8& Do = Command["do"].Text();
		if (Command.Has("agent")) return RunOnAgent(Do, Agents.at(static_cast<std::size_t>(Command["agent"].Number())), Command);
		if (Do == "encounter" || Do == "knob" || Do == "rung") return Client->Encounter() ? RunOnEncounter(Do, *Client->Encounter(), Command) : FJson();
		if (Do == "german")
		{
			std::setlocale(LC_ALL, "de_DE.UTF-8");
			return std::to_string(0.5).substr(0, 3).c_str();
		}
		if (Do == "json")
		{
			const std::optional<FJson> Parsed = FJsonParser::Parse(Command["text"].Text());
			return FJson::Object({{"ok", Parsed.has_value()}, {"text", Parsed.value_or(FJson()).Write()}});
		}
		if (Do == "batch") return Batch(Command["commands"]);
		if (Do == "next_agent") return Hold({Client->NextAgent(Command["species"].Text())}).Items()[0];
		if (Do == "next_wave") return Hold(Client->NextWave(NumberIn(Command["budget"])));
		if (Do == "agents") return Hold(Client->Agents());
		if (Do == "suspend") return Client->Suspend();
		if (Do == "resume") return Client->Resume(Command["text"].Text()) && Client->Encounter();
		if (Do == "ticket_for") return Client->TicketFor(Command["holder"].Text());
		if (Do == "start") Start(Command["settings"], Command["storage"].Text());
		else if (Do == "tick") Client->Tick(NumberIn(Command["now_s"]));
		else if (Do == "begin_encounter")
		{
			bIsOwnerAlive = true;
			Client->BeginEncounter([this] { Ready.push_back(Client->Encounter()->Id); }, InCamelCase(Command["brief"]), [this] { return bIsOwnerAlive; });
		}
		else if (Do == "destroy_owner") bIsOwnerAlive = false;
		else if (Do == "end_encounter")
			Client->EndEncounter(EnumIn<EResult>(Command["result"], {"WON", "LOST", "QUIT", "CANCELLED", "SCORED"}),
				Command["margin"], Command["assisted"].IsTrue(), Command["score"]);
		else if (Do == "checkpoint") Client->Checkpoint(NumberIn(Command["score"]), Command.Has("brief") ? InCamelCase(Command["brief"]) : FJson());
		else if (Do == "set_key") Client->SetKey(Command["key"].Text());
		else if (Do == "flush") Client->Flush();
		else if (Do == "close") Client->Close();
		else if (Do != "status") std::abort();
		return {};
	}

	FUtf8 Answer(const std::string& Line)
	{
		FJson Made = FJson::Object({{"result", Run(ParseJson(Line))}});
		Made.Set("pending", static_cast<double>(Curl.PendingCount())).Set("log", std::exchange(Lines, {})).Set("ready", std::exchange(Ready, {}));
		if (Client) Made.Set("player", Client->Player()).Set("is_offline", Client->IsOffline()).Set("needs_key", Client->NeedsKey());
		return Made.Write() + "\n";
	}

	FCurl Curl;
	std::unique_ptr<FGameClient> Client;
	std::vector<FAgentPtr> Agents;
	FJson::FItems Lines, Ready;
	double ClockSeconds = 0;
	bool bIsOwnerAlive = true;
};

int main()
{
	sockaddr_in Address{};
	Address.sin_family = AF_INET;
	Address.sin_port = htons(static_cast<std::uint16_t>(std::atoi(std::getenv("CONTROL_PORT"))));
	Address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	const int Control = socket(AF_INET, SOCK_STREAM, 0);
	if (connect(Control, reinterpret_cast<sockaddr*>(&Address), sizeof Address))
	{
		return 1;
	}
	FDriver Driver;
	for (std::string Line;;)
	{
		if (!Driver.Curl.Pump(Control))
		{
			continue;
		}
		char Buffer[1 << 16];
		const ssize_t Count = read(Control, Buffer, sizeof Buffer);
		if (Count <= 0)
		{
			return 0;
		}
		// The next command comes only after this one's answer, so a line's end is a read's end.
		if (Line.append(Buffer, static_cast<std::size_t>(Count)).back() == '\n')
		{
			const FUtf8 Answer = Driver.Answer(std::exchange(Line, ""));
			if (write(Control, Answer.data(), Answer.size()) != static_cast<ssize_t>(Answer.size()))
			{
				return 1;
			}
		}
	}
}
