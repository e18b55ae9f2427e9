// What the plug-in uses of Unreal's Core module, with just enough behaviour to run.
// It is C++17, as Unreal 5.0 is.

#pragma once

#include "Expect.h"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <deque>
#include <filesystem>
#include <fstream>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <random>
#include <set>
#include <vector>

using uint8 = std::uint8_t;
using int32 = std::int32_t;
using uint32 = std::uint32_t;
using uint64 = std::uint64_t;
using TCHAR = char16_t;
#define TEXT(Text) u##Text

template <typename T> using TFunction = std::function<T>;

template <typename T>
T&& MoveTemp(T& Value)
{
	static_assert(!std::is_const_v<T>);
	return std::move(Value);
}

inline bool GIsGameThread = true;
inline bool IsInGameThread() { return GIsGameThread; }

class FString
{
public:
	FString() = default;
	FString(const TCHAR* InText) : Text(InText) {}
	const TCHAR* operator*() const { return Text.c_str(); }
	bool IsEmpty() const { return Text.empty(); }
	FString operator+(const FString& Other) const { return (Text + Other.Text).c_str(); }
	FString operator/(const FString& Other) const { return *this + u"/" + Other; }
	/** It ignores case, as the real one does. */
	bool operator==(const FString& Other) const
	{
		return std::equal(Text.begin(), Text.end(), Other.Text.begin(), Other.Text.end(),
			[](TCHAR A, TCHAR B) { return std::towlower(A) == std::towlower(B); });
	}

private:
	std::u16string Text;
};

struct FName { explicit FName(const TCHAR*) {} };

inline std::string Narrow(const FString& Text) { return std::filesystem::path(*Text).string(); }
#define UTF8_TO_TCHAR(Text) std::filesystem::path(static_cast<const char*>(Text)).u16string().c_str()
inline FString Widen(std::string_view Text) { return UTF8_TO_TCHAR(std::string(Text).c_str()); }

struct FTCHARToUTF8
{
	explicit FTCHARToUTF8(const TCHAR* Source) : Text(Narrow(Source)) {}
	const char* Get() const { return Text.c_str(); }
	int32 Length() const { return static_cast<int32>(Text.size()); }
	std::string Text;
};

template <typename T>
class TArray
{
public:
	TArray() = default;
	TArray(const T* First, int32 Count) : Items(First, First + Count) {}
	int32 Num() const { return static_cast<int32>(Items.size()); }
	const T* GetData() const { return Items.data(); }
	T& operator[](int32 Index) { return Items[static_cast<std::size_t>(Index)]; }
	void Add(const T& Item) { Items.push_back(Item); }
	void Reset() { Items.clear(); }
	template <typename P>
	void RemoveAll(const P& Predicate) { Items.erase(std::remove_if(Items.begin(), Items.end(), Predicate), Items.end()); }

	/** Only for a ranged loop, during which the array must keep its length. */
	struct FCursor
	{
		const T& operator*() const { return Array.GetData()[Index]; }
		void operator++() { ++Index; }
		bool operator!=(const FCursor& End) const
		{
			EXPECT(Array.Num() == End.Index);
			return Index != End.Index;
		}

		const TArray& Array;
		int32 Index;
	};

	FCursor begin() const { return {*this, 0}; }
	FCursor end() const { return {*this, Num()}; }

private:
	std::vector<T> Items;
};

template <typename K, typename V>
struct TPair { K Key; V Value; };
template <typename K, typename V> using TMap = TArray<TPair<K, V>>;

inline TArray<uint8> BytesOf(std::string_view Text)
{
	return {reinterpret_cast<const uint8*>(Text.data()), static_cast<int32>(Text.size())};
}

inline std::string_view TextOf(const TArray<uint8>& Bytes)
{
	return {reinterpret_cast<const char*>(Bytes.GetData()), static_cast<std::size_t>(Bytes.Num())};
}

inline std::vector<std::string> GWarnings;
inline void FakeLog(std::string_view Verbosity, const TCHAR*, const TCHAR* Argument)
{
	if (Verbosity == "Warning") GWarnings.push_back(Narrow(Argument));
}
#define DECLARE_LOG_CATEGORY_EXTERN(Name, Default, Compiled) extern int Name
#define DEFINE_LOG_CATEGORY(Name) int Name
// The format must be a literal.
#define UE_LOG(Category, Verbosity, Format, ...) { (void)Category, FakeLog(#Verbosity, u"" Format, __VA_ARGS__); }

struct FDefaultModuleImpl {};
#define IMPLEMENT_MODULE(Class, Name) inline Class GModule##Name;

struct FTickerDelegate
{
	template <typename T>
	static FTickerDelegate CreateUObject(T* Object, bool (T::*Method)(float))
	{
		return {[=](float DeltaSeconds) { return (Object->*Method)(DeltaSeconds); }};
	}

	std::function<bool(float)> Function;
};

struct FTSTicker
{
	using FDelegateHandle = std::weak_ptr<FTickerDelegate>;
	static FTSTicker& GetCoreTicker() { static FTSTicker Ticker; return Ticker; }
	FDelegateHandle AddTicker(const FTickerDelegate& Delegate) { return Tickers.emplace_back(std::make_shared<FTickerDelegate>(Delegate)); }
	static void RemoveTicker(FDelegateHandle Handle) { GetCoreTicker().Tickers.remove(Handle.lock()); }
	void Tick(float DeltaSeconds)
	{
		for (const auto& Each : std::list(Tickers))
		{
			if (!Each->Function(DeltaSeconds)) Tickers.remove(Each);
		}
	}
	std::list<std::shared_ptr<FTickerDelegate>> Tickers;
};

struct FSimpleMulticastDelegate
{
	template <typename T>
	void AddUObject(T* Object, void (T::*Method)()) { Bound[Object] = [=] { (Object->*Method)(); }; }
	void RemoveAll(const void* Object) { Bound.erase(Object); }
	void Broadcast() const { for (const auto& Pair : Bound) Pair.second(); }
	std::map<const void*, std::function<void()>> Bound;
};

struct FCoreDelegates
{
	static inline FSimpleMulticastDelegate ApplicationWillDeactivateDelegate, ApplicationWillEnterBackgroundDelegate;
};

inline double GNowSeconds = 1000;
inline FString GCommandLine;
struct FPlatformTime { static double Seconds() { return GNowSeconds; } };
struct FCommandLine { static const TCHAR* Get() { return *GCommandLine; } };

struct FParse
{
	static bool Value(const TCHAR* Stream, const TCHAR* Match, FString& Out)
	{
		const bool bMatches = std::u16string_view(Stream).find(Match) == 0;
		if (bMatches) Out = Stream + std::u16string_view(Match).size();
		return bMatches;
	}
};

struct FMD5
{
	static FString HashBytes(const uint8* Input, uint64 Length)
	{
		return Widen(std::to_string(std::hash<std::string>()(std::string(Input, Input + Length))));
	}
};

struct FPaths
{
	static FString ProjectDir() { return u"."; }
	static FString ProjectSavedDir() { return u"Saved"; }
	static bool FileExists(const FString& Path) { return std::filesystem::is_regular_file(*Path); }
};

struct IPlatformFile
{
	bool FileExists(const TCHAR* Path) { return FPaths::FileExists(Path); }
	bool DeleteFile(const TCHAR* Path) { return std::filesystem::remove(Path); }
	/** It replaces nothing, as Epic's reference says. */
	bool MoveFile(const TCHAR* To, const TCHAR* From) { return !FileExists(To) && !std::rename(Narrow(From).c_str(), Narrow(To).c_str()); }
};

struct FPlatformFileManager
{
	static FPlatformFileManager& Get() { static FPlatformFileManager Manager; return Manager; }
	IPlatformFile& GetPlatformFile() { static IPlatformFile Files; return Files; }
};

struct FFileHelper
{
	static bool LoadFileToArray(TArray<uint8>& Out, const TCHAR* Path)
	{
		std::ifstream File(Narrow(Path));
		Out = BytesOf(std::string(std::istreambuf_iterator<char>(File), {}));
		return File.is_open();
	}

	static bool SaveArrayToFile(const TArray<uint8>& Bytes, const TCHAR* Path)
	{
		std::filesystem::create_directories(std::filesystem::path(Path).parent_path());
		return (std::ofstream(Narrow(Path)) << TextOf(Bytes) << std::flush).good();
	}
};
